"""The programs: the command line and its displays. Internal."""
