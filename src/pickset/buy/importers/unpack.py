"""Open whatever a file is packed in, within limits, and say what each file inside is by its first bytes."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from compression import zstd
from dataclasses import dataclass
from typing import IO, Any

from pickset.buy.importers.log.lines import looks_like_a_log
from pickset.buy.table import REQUIRED
from pickset.buy.table.reading import PARQUET_MAGIC
from pickset.buy.table.season_file import SQLITE_MAGIC
from pickset.buy.table.spreadsheet import find_header
from pickset.errors import PicksetError

MAX_BYTES = 2_000_000_000
MAX_DEPTH = 4
MAX_MEMBERS = 20_000
MAX_RATIO = 100
"""Logs pack to about a thirtieth. The ratio applies once `FREE_BYTES` have been unpacked."""
FREE_BYTES = 32_000_000
HEAD = 65_536

DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError, zipfile.BadZipFile, tarfile.TarError)
DECOMPRESSORS: dict[str, Callable[..., Any]] = {"gz": gzip.open, "bz2": bz2.open, "zst": zstd.open, "xz": lzma.open}
_MAGIC = {
    b"\x1f\x8b": "gz",
    b"BZh": "bz2",
    b"\x28\xb5\x2f\xfd": "zst",
    b"\x50\x2a\x4d\x18": "zst",
    b"\xfd7zXZ": "xz",
    b"PK\x03\x04": "zip",
    b"PK\x05\x06": "zip",
    b"Rar!": "rar",
    b"7z\xbc\xaf": "7z",
    b"PBDEMS2\0": "demo",
    b"HL2DEMO\0": "csgo demo",
    PARQUET_MAGIC: "table",
    SQLITE_MAGIC: "season",
}


class Bomb(PicksetError):
    """Ends the reading of a whole archive, where other faults cost only the member that has them."""


def kind_of(head: bytes) -> str | None:
    if kind := next((kind for magic, kind in _MAGIC.items() if head.startswith(magic)), None):
        return kind
    if head[257:262] == b"ustar":
        return "tar"
    text = head.decode("utf-8-sig", "replace").lstrip()
    if not text.startswith(("{", "[")) and find_header(text, REQUIRED):
        return "table"
    if looks_like_a_log(text):
        return "log"
    return "json" if text.startswith(("{", "[")) else None if text else "empty"


def is_clutter(name: str) -> bool:
    """What file managers, and writes in progress, leave in a folder."""
    return name.startswith(".") or name.casefold() in ("__macosx", "thumbs.db", "desktop.ini")


def check_size(size: int, limit: int = MAX_BYTES) -> None:
    if size > limit:
        raise PicksetError(f"It is over the limit of {limit:,} bytes for such a file. Split it.")


def read_whole(stream: IO[bytes], limit: int) -> bytes:
    content = io.BytesIO()
    while block := stream.read(1 << 20):
        check_size(content.tell() + len(block), limit)
        content.write(block)
    return content.getvalue()


@dataclass
class Meter:
    """Counts what comes out of one file on disk against how far into it the reading has got."""

    file: IO[bytes]
    packed: int = 0
    unpacked: int = 0
    members: int = 0

    def watch(self, stream: IO[bytes]) -> io.BufferedReader:
        return io.BufferedReader(_Watched(stream, self), HEAD)

    def count(self, size: int) -> None:
        self.packed, self.unpacked = max(self.packed, self.file.tell()), self.unpacked + size
        if self.unpacked > FREE_BYTES + MAX_RATIO * self.packed:
            raise Bomb(f"It unpacks to over {MAX_RATIO} times its size, the limit. If you trust it, unpack it first.")

    def count_members(self, count: int) -> None:
        self.members += count
        if self.members > MAX_MEMBERS:
            raise Bomb(f"It holds over {MAX_MEMBERS:,} files and matches, the limit. Unpack or split it.")


class _Watched(io.RawIOBase):
    def __init__(self, stream: IO[bytes], meter: Meter) -> None:
        self.stream, self.meter, self.size = stream, meter, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        block = self.stream.read(len(buffer))
        buffer[: len(block)] = block
        self.size += len(block)
        self.meter.count(len(block))
        check_size(self.size)
        return len(block)


def open_zip(stream: IO[bytes], meter: Meter) -> zipfile.ZipFile:
    try:
        archive = zipfile.ZipFile(stream)
    except (NotImplementedError, ValueError) as error:
        raise zipfile.BadZipFile from error
    meter.count_members(len(archive.filelist))
    return archive


def open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    check_size(member.file_size)
    # Python unpacks the other methods a whole block at a time, which no limit on reading could stop.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) or member.flag_bits & 1:
        raise PicksetError("It has a password or an unusual kind of compression. Unpack it first.")
    try:
        return archive.open(member)
    except (NotImplementedError, ValueError) as error:
        raise zipfile.BadZipFile from error


def tar_members(stream: IO[bytes], meter: Meter) -> Iterator[tuple[str, IO[bytes]]]:
    with tarfile.open(fileobj=stream, mode="r|") as archive:
        for member in archive:
            meter.count_members(1)
            if member.isfile() and (content := archive.extractfile(member)):
                yield member.name, content
