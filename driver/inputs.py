"""Keep a command from writing over what it reads, or over a table."""

from contextlib import suppress
from pathlib import Path

from islands.errors import InputError


def spare(out: str | None, *inputs: object, overwrite: bool = False) -> None:
    """A result folder among the inputs stands for its files, and for the data that it is of."""
    from islands.result.files import RESULT_FILES, SUMMARY, read_summary
    from islands.storage.outputs import spare_inputs, spare_table

    for given in inputs if out else ():
        files = [given]
        if isinstance(given, str) and (summary := Path(given, SUMMARY).expanduser()).is_file():
            files = [summary.with_name(name) for name in RESULT_FILES]
            with suppress(InputError, OSError):
                files.append(read_summary({SUMMARY: summary.read_bytes()}).get("data"))
        spare_inputs(out or "", *files)
    if out and not overwrite:
        spare_table(out)
