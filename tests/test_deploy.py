"""The shipped cluster files, against Ray's own schema."""

import re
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
