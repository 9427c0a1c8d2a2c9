"""The binary format of checkpoints and stored tables. It holds data only, never code.

A file is a MessagePack map: `format_version`, `size`, `sha256`, and `content`, which is
Zstandard-compressed MessagePack. In that, extension type 1 is an array in NumPy's .npy format, and
type 2 is a value packed like a file.
"""

import hashlib
import io
from typing import Any

import msgpack
import numpy as np
import pyarrow as pa

from islands.errors import InputError
from islands.storage.versions import check_version

FORMAT_VERSION = 4
_ARRAY, _PART = 1, 2


class DamagedError(InputError):
    """The bytes are not those that were written."""


class Part:
    """A value that is packed now, to go into a file later. It unpacks as the value itself."""

    def __init__(self, value: Any) -> None:
        self.packed = pack(value)


def pack(value: Any) -> bytes:
    packer = msgpack.Packer(default=_pack_extension, autoreset=False)
    packer.pack(value)
    plain = packer.getbuffer()  # views, since a copy of a large table takes as long as hashing it
    content = memoryview(pa.Codec("zstd", 1).compress(plain))
    checksum = _checksum(content, len(plain))
    envelope = {"format_version": FORMAT_VERSION, "size": len(plain), "sha256": checksum}
    return msgpack.packb(envelope | {"content": content})


def unpack(packed: bytes, name: str, shallow: bool = False) -> Any:
    """If `shallow`, arrays and parts stay as they are, which is enough to pack them again."""
    try:
        envelope = msgpack.unpackb(packed)
        version = int(envelope["format_version"])
        size, content = envelope["size"], envelope["content"]
        intact = envelope["sha256"] == _checksum(content, size)
    except (ValueError, KeyError, TypeError):
        intact = False
    if not intact:
        raise DamagedError(f"{name} is damaged.")
    check_version(version, name, FORMAT_VERSION)
    plain = pa.Codec("zstd").decompress(content, size, asbytes=True)
    return msgpack.unpackb(plain, ext_hook=msgpack.ExtType if shallow else _unpack_extension)


def _checksum(content: bytes | memoryview, size: int) -> str:
    digest = hashlib.sha256(content)
    digest.update(str(size).encode())
    return digest.hexdigest()


def _pack_extension(value: Any) -> msgpack.ExtType:
    if isinstance(value, Part):
        return msgpack.ExtType(_PART, value.packed)
    buffer = io.BytesIO()
    np.save(buffer, value, allow_pickle=False)
    return msgpack.ExtType(_ARRAY, buffer.getvalue())


def _unpack_extension(code: int, content: bytes) -> Any:
    if code == _PART:
        return unpack(content, "A part of a checkpoint")
    return np.load(io.BytesIO(content), allow_pickle=False)
