"""The settings that keep a Ray on this machine to itself."""

import os
import site
from pathlib import Path

from islands.cluster.store import default_store


def loopback_environment(scratch: Path) -> dict[str, str]:
    """Settings under which Ray reaches nothing beyond this machine. Prepares `scratch` for them."""
    # Only this file in HOME stops Ray from probing the cloud providers' metadata addresses.
    (scratch / "ray_bootstrap_config.yaml").write_text("{}\n", "utf-8")
    return {
        "HOME": str(scratch),
        "USERPROFILE": str(scratch),  # which is the home folder on Windows
        "RAY_TMPDIR": str(scratch),
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_USAGE_STATS_REPORT_URL": "disabled",
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on any system: listen on loopback only
        "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
        "RAY_GRAFANA_HOST": "DISABLED",
        "RAY_PROMETHEUS_HOST": "disabled",
        # What would otherwise move with HOME: packages, compiled kernels and finished jobs.
        "PYTHONUSERBASE": site.getuserbase(),
        "XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME", str(Path.home() / ".cache")),
        "ISLANDS_STORE": default_store(),
    }
