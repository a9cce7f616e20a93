"""The files in launch/, as far as they can be checked with no cluster."""

import json
import shlex
import shutil
import subprocess
from importlib.metadata import distribution
from pathlib import Path

import jsonschema
import pytest
import yaml

from ebench.config.compose import load_settings

LAUNCH = Path(__file__).parents[2] / "launch"


@pytest.mark.parametrize(("linter", "name"), [("shellcheck", "slurm.sh"), ("hadolint", "Dockerfile")])
def test_its_linter_finds_nothing(linter, name):
    if not shutil.which(linter):
        pytest.skip(f"needs {linter}")
    result = subprocess.run([linter, LAUNCH / name], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout


def test_the_cluster_file_fits_rays_schema():
    schema = json.loads(distribution("ray").locate_file("ray/autoscaler/ray-schema.json").read_text())
    jsonschema.validate(yaml.safe_load((LAUNCH / "ray-cluster.yaml").read_text()), schema)


def test_the_kuberay_job_runs_a_valid_command_whose_results_outlast_the_cluster():
    job = yaml.safe_load((LAUNCH / "kuberay-job.yaml").read_text())["spec"]
    assert load_settings(shlex.split(job["entrypoint"].removeprefix("ebench run"))).out.startswith("s3://")
