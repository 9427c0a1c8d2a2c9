"""A folder on disk or at a storage URI. Nothing else calls `pyarrow.fs`.

Every call here is safe to repeat, and raises a `StorageError` if it fails. Unless the file is
absent or access is refused, it is first tried once more.
"""

import contextlib
import copy
import functools
import os
import posixpath
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import pyarrow as pa
from pyarrow import fs

from islands.errors import InputError, ReadError, SaveError, StorageError
from islands.storage.retries import retried

Location = str | os.PathLike[str]
T = TypeVar("T")

_NETWORK_PAUSE = 0.5  # seconds before the second try; the S3 client spends six on each by itself
_GCS_LIMIT = "retry_limit_seconds=10"  # by default its client keeps trying for 15 minutes
_ABSENT = (FileNotFoundError, NotADirectoryError)
_OBJECT_STORES = ("s3", "gcs")
# Arrow gives these only in words, for S3 and for Google Cloud Storage.
_REFUSED = re.compile(
    r"ACCESS_DENIED|INVALID_ACCESS_KEY_ID|SIGNATURE_DOES_NOT_MATCH|PERMISSION_DENIED|UNAUTHENTICATED"
)


class Folder:
    def __init__(self, location: Location) -> None:
        if not (text := os.fspath(location)):
            raise InputError("The folder's name is empty. The current folder is '.'.")
        self.location, self._on_disk = text.rstrip("/") or "/", text.startswith("file:")
        if not is_uri(text):
            self._files, self._on_disk = fs.LocalFileSystem(), True
            self._path = Path(text).expanduser().absolute().as_posix()
            return
        try:
            self._files, self._path = self._try(ReadError, f"open {self}", self._open)
        except pa.ArrowException as error:
            raise InputError(f"Cannot open {self}: {error}") from None

    def __str__(self) -> str:
        return without_secrets(self.location)

    def __truediv__(self, name: str) -> "Folder":
        inner, (base, query) = copy.copy(self), _without_query(self.location)
        inner.location, inner._path = f"{base}/{name}{query}", f"{self._path}/{name}"
        return inner

    @property
    def local_path(self) -> Path | None:
        return Path(self._path) if self._on_disk else None

    def names(self) -> list[str]:
        """An object store has no folders of its own, so a missing folder counts as an empty one."""

        def list_them() -> list[str]:
            with contextlib.suppress(*_ABSENT):
                found = self._files.get_file_info(fs.FileSelector(self._path, allow_not_found=True))
                return sorted(info.base_name for info in found)
            return []

        return self._try(ReadError, f"list {self}", list_them)

    def has(self, name: str) -> bool:
        """Whether there is such a file. Here and below, a name may have folders in it."""
        return self._try(ReadError, f"look for {name} in {self}", lambda: self._has(name))

    def read(self, name: str) -> bytes:
        def read_it() -> bytes:
            with self._files.open_input_stream(f"{self._path}/{name}", compression=None) as stream:
                return stream.read()

        return self._try(ReadError, f"read {name} in {self}", read_it)

    def sizes(self) -> dict[str, int]:
        """Of every file in it or in its folders, by its name from here."""

        def list_them() -> dict[str, int]:
            everything = fs.FileSelector(self._path, allow_not_found=True, recursive=True)
            found = (info for info in self._files.get_file_info(everything) if info.is_file)
            return {info.path[len(self._path) :].lstrip("/"): info.size for info in found}

        return self._try(ReadError, f"list {self}", list_them)

    def stream(self, name: str) -> Any:
        """A file to read a little at a time."""
        open_it = functools.partial(self._files.open_input_file, f"{self._path}/{name}")
        return self._try(ReadError, f"read {name} in {self}", open_it)

    def for_arrow(self) -> tuple[str, Any]:
        """Its path and its file system, as Arrow's datasets take them."""
        return self._path, self._files

    def write(self, name: str, content: bytes, private: bool = False) -> None:
        """Under another name at first, since even an object store keeps what is cut short.

        On a disk, only its owner can read a `private` file, from the moment that it exists.
        """
        partial = f"{self._path}/{partial_name(name)}"

        def write_it() -> None:
            self._make_folder(self._path)
            if self._on_disk:
                Path(partial).unlink(missing_ok=True)
                Path(partial).touch(0o600 if private else 0o666)
            with self._files.open_output_stream(partial, compression=None) as stream:
                stream.write(content)
            self._files.move(partial, f"{self._path}/{name}")

        try:
            self._try(SaveError, f"write {name} in {self}", write_it)
        except SaveError:
            with contextlib.suppress(OSError):
                self._files.delete_file(partial)
            raise

    def move(self, name: str, new_name: str) -> None:
        """An object store copies and then deletes, so a failure can leave the file under both."""
        target = f"{self._path}/{new_name}"

        def move_it() -> None:
            if self._has(name) or not self._has(new_name):
                self._make_folder(posixpath.dirname(target))
                self._files.move(f"{self._path}/{name}", target)

        self._try(SaveError, f"write {new_name} in {self}", move_it)

    def delete(self, name: str) -> None:
        def delete_it() -> None:
            if self._has(name):  # the stores differ in what they raise for a missing file
                self._files.delete_file(f"{self._path}/{name}")

        self._try(SaveError, f"delete {name} in {self}", delete_it)

    def delete_all(self) -> None:
        def delete_them() -> None:
            if self._files.get_file_info(self._path).type == fs.FileType.Directory:
                self._files.delete_dir(self._path)

        self._try(SaveError, f"delete {self}", delete_them)

    def _open(self) -> tuple[Any, str]:
        base, query = _without_query(self.location)
        if base.startswith(("gs:", "gcs:")) and _GCS_LIMIT.partition("=")[0] not in query:
            query += ("&" if query else "?") + _GCS_LIMIT
        return fs.FileSystem.from_uri(base + query)

    def _make_folder(self, path: str) -> None:
        """An object store needs none, and would ask about the bucket, which a role may not."""
        if self._files.type_name not in _OBJECT_STORES:
            self._files.create_dir(path)

    def _has(self, name: str) -> bool:
        return bool(self._files.get_file_info(f"{self._path}/{name}").is_file)

    def _try(self, kind: type[StorageError], what: str, call: Callable[[], T]) -> T:
        try:
            pause = 0 if self._on_disk else _NETWORK_PAUSE
            return retried(call, lambda e: isinstance(e, OSError) and not _is_final(e), 2, pause)
        except OSError as error:
            failure = kind(f"Cannot {what}: {_cause(error)}.")
            failure.may_pass = not (self._on_disk or _is_final(error))
            raise failure from None


def is_uri(location: Location) -> bool:
    return "://" in os.fspath(location)


def without_secrets(location: str) -> str:
    """A URI may have a key and a password before its bucket."""
    return re.sub(r"(?<=://)[^/@]*:[^@]*@", "", location)


def partial_name(name: str) -> str:
    """That of a file while it is being written."""
    return f".{name}.partial"


def split_file(location: Location) -> tuple[Folder, str]:
    """The folder that a file is in, and the file's name."""
    if not is_uri(location):
        return Folder(Path(location).parent), Path(location).name
    base, query = _without_query(os.fspath(location))
    folder, _, name = base.rpartition("/")
    return Folder(folder + query), name


def write_file(location: Location, content: bytes) -> None:
    folder, name = split_file(location)
    folder.write(name, content)


def _without_query(location: str) -> tuple[str, str]:
    base, mark, query = location.partition("?") if is_uri(location) else (location, "", "")
    return base.rstrip("/"), mark + query


def _is_final(error: OSError) -> bool:
    return isinstance(error, (*_ABSENT, PermissionError)) or bool(_REFUSED.search(str(error)))


def _cause(error: OSError) -> str:
    return os.strerror(error.errno) if error.errno else str(error).partition("\n")[0].rstrip(".")
