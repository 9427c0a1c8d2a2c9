"""The shipped cluster files, against Ray's own schema."""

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
