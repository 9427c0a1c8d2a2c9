"""What a search returns: its contents, the files that hold them, and the report."""

import os
from collections.abc import Mapping
from typing import Self

from islands.errors import InputError
from islands.result.contents import Contents
from islands.result.files import (
    REPORT,
    format_files,
    parse_files,
    read_result_files,
    write_result_files,
)
from islands.storage.folder import Folder


class Result(Contents):
    def report(self) -> str:
        """A self-contained HTML page."""
        from islands.result.report import render_report  # loads numba

        return render_report(self)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the result's files, in place of any other result's. `folder` may be a URI."""
        self._write(Folder(folder), self.to_files())

    @classmethod
    def load(cls, folder: str | os.PathLike[str]) -> Self:
        if (files := read_result_files(Folder(folder))) is None:
            raise InputError(f"{folder} holds no result.")
        return cls.from_files(files)

    def to_files(self) -> dict[str, bytes]:
        """The content of each file but the report, by name."""
        return format_files(self)

    @classmethod
    def from_files(cls, files: Mapping[str, bytes]) -> Self:
        try:
            return cls(**parse_files(files))
        except InputError:
            raise
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"The result's files are damaged or incomplete: {error!r}.") from None

    def _write(self, folder: Folder, files: Mapping[str, bytes]) -> None:
        """`files` are this result's. A job's come with their report, which is not drawn again."""
        write_result_files(folder, files)
        if REPORT not in files:
            folder.write(REPORT, self.report().encode())

    def _repr_html_(self) -> str:
        from islands.result.report import render_summary  # loads numba

        return render_summary(self)
