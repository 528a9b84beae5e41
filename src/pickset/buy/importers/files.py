"""Read one file, whatever it holds and however it is packed, into rows of the match table."""

import io
import posixpath
import shutil
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

import msgspec
import polars as pl

from pickset.buy.catalogue import Overrides
from pickset.buy.importers import unpack
from pickset.buy.importers.csdm.reader import read_csdm
from pickset.buy.importers.demo.reader import read_demo
from pickset.buy.importers.documents import MAX_JSON_BYTES, decode
from pickset.buy.importers.export.members import ECONOMIES, MANIFEST
from pickset.buy.importers.export.reader import read_export
from pickset.buy.importers.log.reader import read_log
from pickset.buy.importers.paper import read_paper
from pickset.buy.ledger import settle
from pickset.buy.records.account import Account, printable
from pickset.buy.records.plays import Play
from pickset.buy.table import reading as table
from pickset.buy.table.season_file import read_season
from pickset.errors import PicksetError

_REFUSALS = {
    "csgo demo": "It is a CS:GO demo, and demoparser2 reads only CS2. Import the server's log instead.",
    "rar": "It is a RAR archive. Unpack it first.",
    "7z": "It is a 7z archive. Unpack it first.",
    "empty": "It is empty. Copy it again.",
    None: "It is not a CS2 demo, a server log, an export or a match table. Text must be UTF-8.",
}


@dataclass
class Reading:
    """What one file gave: a frame for each match or table in it, and notes on the rest."""

    frames: list[pl.DataFrame] = field(default_factory=list)
    account: Account = field(default_factory=Account)


def is_export_folder(path: Path) -> bool:
    return (path / MANIFEST).is_file() and (path / ECONOMIES).is_file()


def read_file(source: Path | bytes, name: str, overrides: Overrides | None = None) -> Reading:
    """Faults are not raised: they are noted in the account, under `name`."""
    reader = _Reader(overrides)
    with reader.noting_faults(name, bombs_too=True):
        if isinstance(source, bytes):
            reader.read_top(io.BytesIO(source), name, None)
        elif source.is_dir():
            reader.read_export(lambda member: _read_beside(source, member), name)
        elif source.is_file():
            with source.open("rb") as file:
                reader.read_top(file, name, source)
        else:
            raise PicksetError("There is no such file or folder. Check the path.")
    return reader.reading


def _read_beside(folder: Path, member: str) -> bytes | None:
    path = folder / Path(member).name
    if not path.is_file():
        return None
    unpack.check_size(path.stat().st_size, MAX_JSON_BYTES)
    return path.read_bytes()


class _Reader:
    def __init__(self, overrides: Overrides | None) -> None:
        self.overrides, self.reading, self.meter = overrides, Reading(), unpack.Meter(io.BytesIO())

    @contextmanager
    def noting_faults(self, name: str, *, bombs_too: bool = False) -> Iterator[None]:
        failed = self.reading.account.failed
        try:
            yield
        except PicksetError as error:
            if isinstance(error, unpack.Bomb) and not bombs_too:
                raise
            failed[printable(name)] = str(error)
        except unpack.DAMAGE as error:
            # A library's own words can quote the file.
            cause = getattr(error, "strerror", None)
            damaged = "It is a damaged or incomplete archive. Copy it again."
            failed[printable(name)] = f"Cannot read or unpack it: {cause}." if cause else damaged

    def read_top(self, file: IO[bytes], name: str, path: Path | None) -> None:
        unpack.check_size(file.seek(0, io.SEEK_END))
        file.seek(0)
        self.meter.file = file
        self.read(file, name, 0, path)

    def read(self, source: IO[bytes], name: str, depth: int, path: Path | None = None) -> None:
        if depth > unpack.MAX_DEPTH:
            raise unpack.Bomb(f"It nests archives over {unpack.MAX_DEPTH} deep, the limit. Unpack it first.")
        stream = self.meter.watch(source)
        kind = unpack.kind_of(stream.peek())
        if kind in unpack.DECOMPRESSORS:
            self.read(unpack.DECOMPRESSORS[kind](stream), name, depth + 1)
        elif kind == "tar":
            for member, content in unpack.tar_members(stream, self.meter):
                self.read_member(lambda content=content: content, name, member, depth)  # type: ignore[misc]
        elif kind == "zip" and depth == 0:
            self.read_zip(source, name, depth)
        elif kind == "zip":
            with _on_disk(stream, None) as copy, copy.open("rb") as file:
                self.read_zip(file, name, depth)
        elif kind == "demo":
            with _on_disk(stream, path) as copy:
                self.settle(read_demo(copy, name))
        elif kind == "season":
            with _on_disk(stream, path) as copy:
                self.reading.frames.append(read_season(copy))
        elif kind == "log":
            self.settle(read_log(stream, self.overrides))
        elif kind == "json":
            self.settle(self.read_json(unpack.read_whole(stream, MAX_JSON_BYTES), name))
        elif kind == "table":
            self.reading.frames.append(table.parse_table(unpack.read_whole(stream, table.MAX_BYTES), own_columns=True))
        else:
            raise PicksetError(_REFUSALS[kind])

    def read_json(self, content: bytes, name: str) -> Iterable[Play]:
        """Each format is known by keys of its own."""
        if b'"demoFilePath"' in content or b'"playersBuy"' in content:
            return read_csdm(content, name, self.overrides)
        if b'"teams"' in content and b'"round_start' in content:
            return read_paper(content)
        if b'"cs2-demo-format/' in content:
            raise PicksetError("It is one member of an export. Give the export's zip or its whole folder.")
        decode(content, msgspec.Raw, "a format that pickset reads")
        raise PicksetError("It is JSON in no format that pickset reads. Give a demo, a server log or an export.")

    def read_member(self, open_: Callable[[], IO[bytes]], archive: str, member: str, depth: int) -> None:
        if not any(unpack.is_clutter(part) for part in member.split("/") if part not in (".", "..")):
            with self.noting_faults(f"{archive}/{member}"):
                self.read(open_(), f"{archive}/{member}", depth + 1)

    def read_zip(self, file: IO[bytes], name: str, depth: int) -> None:
        archive = unpack.open_zip(file, self.meter)
        members = {member.filename: member for member in archive.filelist if not member.filename.endswith("/")}
        if not members:
            raise PicksetError("This archive is empty. Copy it again.")
        if "[Content_Types].xml" in members or "content.xml" in members:
            raise PicksetError('It is a workbook. Save it as "CSV UTF-8".')
        exports = {posixpath.dirname(member) for member in members if posixpath.basename(member) == MANIFEST}
        for folder in sorted(exports):
            with self.noting_faults(inner := f"{name}/{folder}" if folder else name):
                self.read_export(self._zipped(archive, members, folder), inner)
        for member, entry in members.items():
            if posixpath.dirname(member) not in exports:
                self.read_member(lambda entry=entry: unpack.open_member(archive, entry), name, member, depth)  # type: ignore[misc]

    def _zipped(
        self, archive: zipfile.ZipFile, members: dict[str, zipfile.ZipInfo], folder: str
    ) -> Callable[[str], bytes | None]:
        def read(member: str) -> bytes | None:
            entry = members.get(posixpath.join(folder, member))
            if entry is None:
                return None
            return unpack.read_whole(self.meter.watch(unpack.open_member(archive, entry)), MAX_JSON_BYTES)

        return read

    def read_export(self, read: Callable[[str], bytes | None], name: str) -> None:
        self.settle(read_export(read, name, self.overrides))

    def settle(self, plays: Iterable[Play]) -> None:
        """A file that fails half way leaves neither rows nor notes."""
        notes = Account()
        matches = []
        for match in settle(plays, notes, self.overrides):
            self.meter.count_members(1)
            matches.append(match)
        if not matches:
            raise PicksetError("It has no finished round of a match, only warm-up or nothing. Give a played match.")
        self.reading.frames += matches
        self.reading.account.add_notes(notes)


@contextmanager
def _on_disk(stream: IO[bytes], path: Path | None) -> Iterator[Path]:
    if path:
        yield path
        return
    with tempfile.TemporaryDirectory(prefix="pickset-") as folder:
        with (copy := Path(folder, "unpacked")).open("wb") as file:
            shutil.copyfileobj(stream, file)
        yield copy
