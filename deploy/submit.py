"""The script for `ray submit`: it runs any `islands` command on the head node.

    ray submit deploy/hosts.yaml deploy/submit.py -- submit table.csv --time-limit 3600

`ray submit` does not quote arguments, so put names that hold spaces in a --config file.
"""

import os
import sys
from pathlib import Path

command = Path(sys.executable).with_name("islands")
if not command.exists():
    sys.exit(f"bn-islands is not installed for {sys.executable}. Check the YAML's setup_commands.")
os.environ.setdefault("RAY_ADDRESS", "auto")  # fail, rather than search on the head alone
os.execv(command, [command, *sys.argv[1:]])
