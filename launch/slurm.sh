#!/usr/bin/env bash
# From your project folder, with ebench's environment active: sbatch --gpus-per-node=8 launch/slurm.sh +sweep=all
#SBATCH --job-name=ebench
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=16
#SBATCH --time=04:00:00
#SBATCH --signal=B:USR1@180
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail

free_port() { python -c 'import socket; s = socket.socket(); s.bind(("", 0)); print(s.getsockname()[1])'; }

# Runs one Ray node in the foreground. Other jobs may share the machine, so no port or folder is a fixed one.
ray_node() {
    local scratch shield=()
    scratch=$(mktemp -d /tmp/ebench-XXXXXX)
    # If this node is killed, the next ebench worker here removes the folder.
    exec 9<"$scratch"
    flock 9
    touch "$scratch/.remove-when-unlocked"
    # shellcheck disable=SC2064
    trap "rm -rf $scratch" EXIT
    trap 'kill "$!" 2>/dev/null || true; wait' TERM
    if [[ $1 == --head ]]; then
        # Without this file in its home, the head asks cloud metadata services where it is.
        export HOME=$scratch
        echo '{}' >"$scratch/ray_bootstrap_config.yaml"
        # Slurm cancels a job with SIGTERM to all its processes. The head must outlast the launcher's clean stop.
        trap '' TERM
        trap 'kill -KILL -- "$!" "-$!" 2>/dev/null || true; wait 2>/dev/null' USR2
        shield=(setsid python -c 'import os, signal, sys
signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTERM})
os.execvp(sys.argv[1], sys.argv[1:])')
    fi
    "${shield[@]}" ray start --block --temp-dir="$scratch" --object-store-memory=500000000 \
        --min-worker-port=0 --max-worker-port=0 --dashboard-agent-listen-port=0 "$@" >/dev/null &
    wait
}
export -f ray_node

RAY_AUTH_TOKEN=$(python -c 'import secrets; print(secrets.token_hex(32))')
PYTHONUSERBASE=$(python -c 'import site; print(site.getuserbase())')
head_ip=$(getent ahostsv4 "$SLURMD_NODENAME" | awk '$1 !~ /^127\./ { print $1; exit }')
head_ip=${head_ip:-$(hostname -I | cut -d' ' -f1)}
port=$(free_port)
export RAY_AUTH_TOKEN PYTHONUSERBASE RAY_USAGE_STATS_ENABLED=0 RAY_ADDRESS=$head_ip:$port
export RAY_GRACEFUL_SHUTDOWN_DRAIN_TIMEOUT_S=0

# Left to Slurm, the nodes would be killed before they had removed their folders.
stop_ray() {
    scancel --signal=TERM "$SLURM_JOB_ID" || true
    kill -USR2 "$head_process" || true
    wait
}
out_of_time=false launcher=
trap 'out_of_time=true; [[ -z $launcher ]] || kill "$launcher"' USR1
trap 'if [[ $launcher ]]; then kill "$launcher"; else exit 143; fi' TERM

head=(--head --node-ip-address="$head_ip" --port="$port" --num-cpus=0 --num-gpus=0 --include-dashboard=false)
# Where gRPC is installed, Ray opens a client port unasked. Where it is not, Ray refuses the option.
if python -c 'import grpc' 2>/dev/null; then head+=(--ray-client-server-port="$(free_port)"); fi
ray_node "${head[@]}" &
head_process=$!
trap stop_ray EXIT
until (: <>"/dev/tcp/$head_ip/$port") 2>/dev/null; do
    kill -0 "$head_process"
    sleep 1
done
# shellcheck disable=SC2016
srun --cpus-per-task="$SLURM_CPUS_PER_TASK" --kill-on-bad-exit=0 --wait=0 bash -c \
    'ray_node --address="$RAY_ADDRESS" --num-cpus="$SLURM_CPUS_PER_TASK" --num-gpus="${SLURM_GPUS_ON_NODE:-0}"' &

# A sweep skips the models for which it sees too few GPUs, so every node joins first.
timeout 600 python - <<'PYTHON'
import os, time, ray
ray.init(logging_level="ERROR")
while sum(node["Alive"] for node in ray.nodes()) <= int(os.environ["SLURM_JOB_NUM_NODES"]):
    time.sleep(1)
PYTHON

status=1
if ! $out_of_time; then
    ebench run "$@" &
    launcher=$!
    # A trapped signal ends a wait early.
    while kill -0 "$launcher" 2>/dev/null; do wait "$launcher" || true; done
    status=0
    wait "$launcher" || status=$?
fi
trap - EXIT
stop_ray
if $out_of_time && ((status != 0)); then
    scontrol requeue "$SLURM_JOB_ID"
fi
exit "$status"
