"""What this machine has: vLLM, GPUs and weights."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from ebench.errors import UserError
from ebench.serving.settings import VllmSettings

_SAMPLES, _SAMPLE_BYTES = 64, 2**12
_WHOLE_BYTES = 32 * 2**20
_MODEL_FILES = (".safetensors", ".gguf", ".json", ".jinja", ".model", ".py")


def why_cannot_serve(name: str, vllm: VllmSettings, *, on_cluster: bool) -> str | None:
    """What can be told before Ray starts. A cluster's nodes are asked once it has."""
    try:
        vllm.template_text()
    except (OSError, UnicodeDecodeError) as error:
        cause = getattr(error, "strerror", "It is not UTF-8 text")
        return f'Model "{name}" cannot read its chat template, {vllm.chat_template}. {cause}.'
    if on_cluster:
        return None
    if vllm.gpus > (present := gpu_count()):
        return f'Model "{name}" needs {vllm.gpus} GPU(s), and this machine has {present or "none"}.'
    lack = what_is_missing(vllm)
    return lack and f'Model "{name}" {lack}'


def what_is_missing(vllm: VllmSettings) -> str | None:
    """A sentence without its subject."""
    if executable_of(vllm) is None:
        return (
            f'needs the program "{vllm.executable}", which was not found. '
            "Run `uv tool install vllm`, or put the path of a vllm in the model's vllm.executable."
        )
    if local_weights(vllm) or "://" in vllm.weights:
        return None
    if not re.fullmatch(r"\w[\w.-]*(/[\w.:-]+)?", vllm.weights):
        return f"has no weights at {vllm.weights}. Give a folder that exists, or a Hugging Face id."
    offline = (os.environ | vllm.env).get("HF_HUB_OFFLINE", "").upper() in ("1", "ON", "YES", "TRUE")
    if offline and "download-dir" not in vllm.args and not _hub_folder(vllm).is_dir():
        return f"has no weights in {_hub_folder(vllm)}. Download them first, since HF_HUB_OFFLINE is set."
    return None


def executable_of(vllm: VllmSettings) -> Path | None:
    """The extra installs vLLM beside this Python, whose folder may not be on PATH."""
    folders = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    # A Path would drop the start of "./vllm", and make it a name to look up.
    found = shutil.which(os.path.expanduser(vllm.executable), path=folders)  # noqa: PTH111
    return Path(found).absolute() if found else None


def gpu_count() -> int:
    """As a local Ray will count them."""
    try:
        declared = TypeAdapter(dict[str, float]).validate_json(
            os.environ.get("RAY_OVERRIDE_RESOURCES") or "{}"
        )
    except ValidationError:
        raise UserError('RAY_OVERRIDE_RESOURCES must be JSON, as in {"GPU": 4}.') from None
    count = int(declared["GPU"]) if "GPU" in declared else _nvidia_gpus()
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    return count if visible is None else min(count, len(re.findall(r"[^,]+", visible)))


@cache
def _nvidia_gpus() -> int:
    try:
        listing = subprocess.run(["nvidia-smi", "--list-gpus"], capture_output=True, text=True, timeout=60)
    except (OSError, subprocess.TimeoutExpired):
        return 0
    return len(re.findall(r"^GPU \d", listing.stdout, re.MULTILINE))


def local_weights(vllm: VllmSettings) -> Path | None:
    # Path's own methods raise on an unknown user or a folder that may not be read.
    path = os.path.expanduser(vllm.weights)  # noqa: PTH111
    return Path(path) if os.path.exists(path) else None  # noqa: PTH110


def weights_id(vllm: VllmSettings) -> str | None:
    """`files:` and a digest, or `commit:` and the commit that a Hugging Face download came from."""
    if path := local_weights(vllm):
        return f"files:{_digest(path)}"
    if re.fullmatch(r"[0-9a-f]{40}", vllm.revision or ""):
        return f"commit:{vllm.revision}"
    reference = _hub_folder(vllm) / "refs" / (vllm.revision or "main")
    return f"commit:{reference.read_text().strip()}" if reference.is_file() else None


def _hub_folder(vllm: VllmSettings) -> Path:
    env = os.environ | vllm.env
    home = env.get("HF_HOME") or f"{env.get('XDG_CACHE_HOME') or '~/.cache'}/huggingface"
    return Path(env.get("HF_HUB_CACHE") or f"{home}/hub").expanduser() / "--".join(
        ["models", *vllm.weights.split("/")]
    )


def _digest(path: Path) -> str:
    """Large files are sampled. Training changes nearly every byte, and reading them all would take minutes."""
    digest = hashlib.sha256()
    for file in sorted(path.iterdir()) if path.is_dir() else [path]:
        if file.is_file() and (file.suffix in _MODEL_FILES or "model" in file.name):
            size = file.stat().st_size
            digest.update(f"{file.name} {size}".encode())
            with file.open("rb") as content:
                if size <= _WHOLE_BYTES:
                    digest.update(content.read())
                else:
                    for offset in range(0, size, size // _SAMPLES):
                        digest.update(os.pread(content.fileno(), _SAMPLE_BYTES, offset))
    return digest.hexdigest()[:16]
