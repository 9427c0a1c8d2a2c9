"""The shipped cluster files, against Ray's own schema."""

import json
import os
import re
import subprocess
import tomllib
from pathlib import Path

import pytest
import yaml
from ray.autoscaler._private.util import prepare_config, validate_config

from tests.support import ROOT


@pytest.mark.parametrize("name", ["hosts.yaml", "aws.yaml"])
def test_cluster_files_are_valid(name):
    Path("dist").mkdir()
    config = prepare_config(yaml.safe_load((ROOT / "deploy" / name).read_text()))
    validate_config(config)
    assert config["head_node_type"] in config["available_node_types"]


@pytest.mark.parametrize("name", ["hosts.yaml", "aws.yaml", "Dockerfile", "rayjob.yaml"])
def test_every_node_gets_the_ray_that_is_tested(name):
    [locked] = (
        p for p in tomllib.loads((ROOT / "uv.lock").read_text())["package"] if p["name"] == "ray"
    )
    pinned = re.findall(r'(?:ray==|rayVersion: ")([\d.]+)', (ROOT / "deploy" / name).read_text())
    assert pinned == [locked["version"]]


def test_aws_nodes_name_a_current_ubuntu():
    kinds = yaml.safe_load((ROOT / "deploy/aws.yaml").read_text())["available_node_types"]
    assert all("/24.04/" in kind["node_config"]["ImageId"] for kind in kinds.values())


def test_the_head_names_its_workers_image_without_looking_it_up():
    """Ray's default role may use EC2 and S3, and not SSM."""
    Path("dist").mkdir()
    config = prepare_config(yaml.safe_load((ROOT / "deploy/aws.yaml").read_text()))
    Path("ray_bootstrap_config.yaml").write_text(json.dumps(config))  # as `ray up` writes it
    for name, answer in ("cloud-init", "ami-0123abcd"), ("ray", ""):
        Path(name).write_text(f"#!/bin/sh\necho {answer}\n")
        Path(name).chmod(0o755)
    head = {"HOME": str(Path.cwd()), "PATH": f"{Path.cwd()}:{os.defpath}"}
    for command in config["head_start_ray_commands"]:
        subprocess.run(["bash", "-c", command], env=head, check=True)
    validate_config(used := json.loads(Path("ray_bootstrap_config.yaml").read_text()))
    assert used["available_node_types"]["worker"]["node_config"]["ImageId"] == "ami-0123abcd"
    assert used["head_start_ray_commands"] == config["head_start_ray_commands"]
