"""What a `vllm` section means, and what is refused before Ray starts."""

import json
from pathlib import Path

import pytest
from support.commands import ebench, write_model

from ebench.config.compose import load_settings
from ebench.serving.settings import VllmSettings


def model(*settings):
    return load_settings(["model=m", *(f"model.m.vllm.{setting}" for setting in settings)]).model["m"]


def dry_run(*arguments):
    return ebench("run", "domain=library", "dry_run=true", *arguments)


def test_arguments_become_flags_however_they_are_spelt():
    args = {
        "--max_model_len": 4096,
        "enforce-eager": True,
        "enable_prefix_caching": False,
        "hf_overrides.rope_theta": 5,
        "default-chat-template-kwargs": {"enable_thinking": False},
        "pipeline-parallel-size": 2,
        "seed": None,
    }
    flags = list(VllmSettings(weights="org/m", tool_parser="hermes", gpus=8, args=args).flags())
    assert {
        "--max-model-len=4096",
        "--enforce-eager",
        "--no-enable-prefix-caching",
        "--hf-overrides.rope_theta=5",
        '--default-chat-template-kwargs={"enable_thinking": false}',
        "--tensor-parallel-size=4",
        "--tool-call-parser=hermes",
        "--enable-auto-tool-choice",
    } <= {*flags}
    assert not any("seed" in flag or "reasoning" in flag for flag in flags)


@pytest.mark.parametrize(
    ("setting", "changes_replies"),
    [
        ("weights=org/other", True),
        ("revision=v2", True),
        ("tool_parser=mistral", True),
        ("reasoning_parser=qwen3", True),
        ("args.max-model-len=4096", True),
        ("args.quantization=fp8", True),
        ("args.a_flag_of_the_future=1", True),
        ("args.gpu_memory_utilization=0.8", False),
        ("gpus=2", False),
        ("replicas=4", False),
        ("usd_per_gpu_hour=2.5", False),
        ("executable=/elsewhere/vllm", False),
    ],
)
def test_the_fingerprint_covers_what_changes_replies(pretend, setting, changes_replies):
    pretend.model("m")
    assert (model(setting).fingerprint() != model().fingerprint()) == changes_replies


def test_a_chat_template_counts_by_its_text(pretend):
    pretend.model("m")
    Path("a.jinja").write_bytes(b"one\ntwo")
    Path("windows.jinja").write_bytes(b"\xef\xbb\xbfone\r\ntwo")
    Path("b.jinja").write_bytes(b"one\nthree")
    a, windows, b = (model(f"chat_template={name}.jinja").fingerprint() for name in ("a", "windows", "b"))
    assert a == windows != b
    json.dumps(a)


def test_a_glob_of_checkpoints_gives_one_model_each(pretend):
    steps = [pretend.weights(f"tuned/step-{step}") for step in (500, 1000)]
    variants = {"vllm.weights": str(Path(steps[0]).with_name("step-*"))}
    write_model("m", id=None, vllm={"tool_parser": "hermes"}, variants=variants)
    models = load_settings(["model=m"]).model
    assert {name: (each.id, each.vllm.weights) for name, each in models.items()} == {
        "m-step-500": (steps[0], steps[0]),
        "m-step-1000": (steps[1], steps[1]),
    }


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("vllm.gpus=8", "needs 8 GPU(s), and this machine has 4"),
        ("vllm.executable=/no/vllm", 'needs the program "/no/vllm"'),
        ("vllm.weights=/no/weights", "has no weights at /no/weights"),
        ("vllm.weights=~nobody-at-all/weights", "has no weights at"),
        ("vllm.chat_template=none.jinja", "cannot read its chat template, none.jinja"),
        ("vllm.args.port=8000", '"port" cannot be set here'),
        ("vllm.args.tensor_parallel_size=2", "it follows from vllm.gpus"),
        ("vllm.args.tp=2", "is not the long name of a flag"),
        ("vllm.args=[enforce-eager]", "as names and values"),
        ("vllm.args.pipeline-parallel-size=2", "gpus must be a multiple"),
        ("vllm.env.HF_TOKEN=abc", "seems to hold a key"),
        ("vllm.replica=2", "no such setting"),
        ("base_url=http://127.0.0.1:1/v1", "takes no base_url"),
        ("price={input:1,output:2}", "priced by vllm.usd_per_gpu_hour"),
    ],
)
def test_a_named_model_that_cannot_run_stops_the_launch(pretend, setting, message):
    pretend.model("m")
    result = dry_run("model=m", f"model.m.{setting}")
    assert result.returncode != 0
    assert message in result.stdout


def test_offline_weights_must_be_in_the_cache(pretend, tmp_path):
    pretend.model("m", weights="org/m", env={"HF_HUB_OFFLINE": 1, "HF_HOME": str(tmp_path)})
    assert "Download them first" in dry_run("model=m").stdout
    (tmp_path / "hub" / "models--org--m").mkdir(parents=True)
    assert dry_run("model=m").returncode == 0


def test_a_sweep_skips_open_weights_where_there_is_no_gpu(project):
    result = dry_run("+sweep=all")
    assert result.returncode == 0
    assert 'Skipped: Model "gpt-oss-20b" needs 1 GPU(s), and this machine has none.' in result.stdout


def test_a_mistyped_count_of_gpus_is_named(pretend, monkeypatch):
    pretend.model("m")
    monkeypatch.setenv("RAY_OVERRIDE_RESOURCES", "GPU=4")
    assert "RAY_OVERRIDE_RESOURCES must be JSON" in dry_run("model=m").stdout
