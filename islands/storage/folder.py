"""A folder on disk or at a storage URI, whose files are replaced atomically."""

import contextlib
import os
from pathlib import Path

import pyarrow as pa
from pyarrow import fs

from islands.errors import InputError, SaveError


class Folder:
    def __init__(self, location: str | os.PathLike[str]) -> None:
        self.location = os.fspath(location).rstrip("/") or "/"
        if "://" not in self.location:
            self._files, self._path = (
                fs.LocalFileSystem(),
                Path(location).expanduser().absolute().as_posix(),
            )
            return
        try:
            self._files, self._path = fs.FileSystem.from_uri(self.location)
        except (OSError, pa.ArrowException) as error:
            raise InputError(f"Cannot open {self.location}: {error}") from None

    def __str__(self) -> str:
        return self.location

    def __truediv__(self, name: str) -> "Folder":
        base, mark, query = self.location.partition("?" if "://" in self.location else "\0")
        return Folder(f"{base}/{name}{mark}{query}")

    @property
    def local_path(self) -> Path | None:
        return Path(self._path) if isinstance(self._files, fs.LocalFileSystem) else None

    def names(self) -> list[str]:
        if self._files.get_file_info(self._path).type != fs.FileType.Directory:
            return []
        return sorted(
            info.base_name for info in self._files.get_file_info(fs.FileSelector(self._path))
        )

    def read(self, name: str) -> bytes:
        try:
            with self._files.open_input_stream(f"{self._path}/{name}", compression=None) as stream:
                return stream.read()
        except OSError as error:
            raise InputError(f"Cannot read {name} in {self}: {_cause(error)}.") from None

    def write(self, name: str, content: bytes) -> None:
        partial = f"{self._path}/.{name}.partial"
        try:
            self._files.create_dir(self._path)
            with self._files.open_output_stream(partial, compression=None) as stream:
                stream.write(content)
            self._files.move(partial, f"{self._path}/{name}")
        except OSError as error:
            with contextlib.suppress(OSError):
                self._files.delete_file(partial)
            raise SaveError(f"Cannot write {name} in {self}: {_cause(error)}.") from None

    def delete(self, name: str) -> None:
        with contextlib.suppress(FileNotFoundError):
            self._files.delete_file(f"{self._path}/{name}")

    def delete_all(self) -> None:
        self._files.delete_dir(self._path)


def write_file(path: str | os.PathLike[str], content: bytes) -> None:
    Folder(Path(path).parent).write(Path(path).name, content)


def _cause(error: OSError) -> str:
    return os.strerror(error.errno) if error.errno else str(error).splitlines()[0]
