"""From a file that may be compressed to its text."""

import csv
import io
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import Any

import pyarrow as pa

from islands.errors import InputError, IslandsError, listed, suggestion
from islands.tables.columns import Note
from islands.tables.limits import MAX_TEXT_BYTES

_CODECS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd", ".lz4": "lz4"}
_BLOCK_BYTES = 1 << 22
DAMAGED = (OSError, EOFError, lzma.LZMAError, zlib.error, zipfile.BadZipFile, pa.ArrowException)


@contextmanager
def readably(source: object) -> Iterator[None]:
    """Within this, a damaged file is the user's to mend."""
    try:
        yield
    except IslandsError:
        raise
    except (*DAMAGED, csv.Error) as error:
        raise InputError(f"Cannot read {source}: {f'{error} '.splitlines()[0].strip()}") from None


def inner_name(path: Path, member: str | None = None) -> Path:
    """The name that the file would have if it were unpacked."""
    if path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as archive:
            return Path(_member(archive, member).filename)
    return without_codec(path)


def without_codec(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in (*_CODECS, ".xz") else path


def unpacked(path: Path, fetched: bytes | None = None, member: str | None = None) -> bytes:
    """It is measured first, so that one that is too large takes no memory."""
    size = 0
    with opened(path, _as_file(fetched), member) as stream:
        while size <= MAX_TEXT_BYTES and (block := stream.read(_BLOCK_BYTES)):
            size += len(block)
    _check_size(path, size)
    with opened(path, _as_file(fetched), member) as stream:
        return bytes(stream.read(size))


def decode(
    path: Path, encoding: str | None, fetched: bytes | None = None, member: str | None = None
) -> tuple[bytes, str]:
    """The text in UTF-8, and the encoding that it came in. The file may have been `fetched`."""
    return _in_utf8(unpacked(path, fetched, member), encoding, path)


def decoded_blocks(stream: Any, encoding: str | None, name: Path) -> Iterator[tuple[bytes, str]]:
    """As `decode`, some whole lines at a time. The first that are not ASCII show the encoding."""
    with io.BufferedReader(stream) as lines:
        if b"\0" in lines.peek():  # UTF-16 cannot be cut into lines before it is decoded
            _check_size(name, len(content := lines.read(MAX_TEXT_BYTES + 1)))
            yield _in_utf8(content, encoding, name)
        while block := lines.read(_BLOCK_BYTES) + lines.readline(_BLOCK_BYTES):
            text, found = _in_utf8(block, encoding, name)
            encoding = encoding if block.isascii() else found
            yield text, found


def about_encoding(found: str, given: str | None) -> list[Note]:
    if given or found.startswith(("utf", "ascii")):
        return []
    return [Note(None, f"Read as {found}. If accents look wrong, give `encoding=`.")]


def _in_utf8(content: bytes, encoding: str | None, path: Path) -> tuple[bytes, str]:
    text, found = None, encoding
    if encoding or content.isascii():
        with suppress(UnicodeError):
            text = content.decode(encoding or "utf-8").removeprefix("\ufeff")
    else:
        from bs4.dammit import UnicodeDammit  # slow to import

        guess = UnicodeDammit(content, user_encodings=["utf-8", "cp1252"])  # or a byte-order mark
        text, found = guess.unicode_markup, guess.original_encoding
    if text is None or "\0" in text:
        usual = "a usual encoding"
        raise InputError(f"{path} is not text in {encoding or usual}. Give `encoding=`.")
    return text.encode(), found or "utf-8"


def text_of(path: Path, fetched: bytes | None = None) -> str:
    try:
        return decode(path.expanduser(), None, fetched)[0].decode()
    except DAMAGED as error:
        raise InputError(f"Cannot read {path}: {error}") from None


def opened(path: Path, file: Any, member: str | None) -> Any:
    """To be read unpacked. It is on the disk, unless the `file` is open already."""
    suffix, source = path.suffix.lower(), path if file is None else file
    if suffix == ".xz":
        return lzma.open(source)
    if suffix != ".zip":
        return pa.input_stream(source, _CODECS.get(suffix))
    with zipfile.ZipFile(source) as archive:  # the stream keeps the file open
        _check_size(path, (inside := _member(archive, member)).file_size)
        try:
            return archive.open(inside)
        except RuntimeError as error:  # it has a password, or a rare kind of compression
            raise InputError(f"Cannot read {path}: {error}. Unpack it first.") from None


def _as_file(fetched: bytes | None) -> io.BytesIO | None:
    return None if fetched is None else io.BytesIO(fetched)


def _member(archive: zipfile.ZipFile, wanted: str | None) -> zipfile.ZipInfo:
    inside = (each for each in archive.infolist() if not each.is_dir())
    files = {f.filename: f for f in inside if not PurePosixPath(f.filename).name.startswith(".")}
    if wanted in files or len(files) == 1:  # `wanted` may then be a sheet of that one file
        return files.get(wanted or "") or next(iter(files.values()))
    hint = suggestion(wanted, files) if wanted else f"Choose one with `sheet=`: {listed(files)}."
    raise InputError(f"{archive.filename} holds {len(files)} files. {hint if files else ''}")


def _check_size(path: Path, size: int) -> None:
    if size > MAX_TEXT_BYTES:
        raise InputError(
            f"{path} holds over {MAX_TEXT_BYTES >> 30} GiB of text. Save it as Parquet."
        )
