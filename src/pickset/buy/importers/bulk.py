"""Read many files, in parallel where that pays, into one table and one account."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import polars as pl

from pickset.buy.catalogue import Overrides
from pickset.buy.importers import unpack
from pickset.buy.importers.files import Reading, is_export_folder, read_file
from pickset.buy.importers.repeats import join_matches
from pickset.buy.records.account import Account
from pickset.buy.table import SCHEMA, coverage, with_splits
from pickset.buy.table.reading import read_bytes
from pickset.buy.table.writing import check_destination, extend_table, with_earlier_splits, write_table
from pickset.compute.workers import cores, executor
from pickset.errors import PicksetError
from pickset.runs.numbers import whole
from pickset.runs.progress import progress_bar

BYTES_PER_WORKER = 8_000_000
"""Starting a process takes about as long as reading this much."""
MOST_WORKERS = 4
"""Each takes 100 to 150 MB, so more are started only when asked for."""
Paths = Path | str | Iterable[Path | str]


class Imported(NamedTuple):
    table: pl.DataFrame
    account: Account


def read_matches(
    paths: Paths,
    *,
    overrides: Overrides | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    quiet: bool = True,
) -> Imported:
    """Read demos, logs, exports, the paper's JSON and tables, packed or not, from files and folders.

    The table is as `read_table` returns one. Files that cannot be read are in `account.failed`, and if none can, that
    is a PicksetError. Large imports use `executor(workers, scheduler)`, so a script needs its `__main__` guard.
    """
    table, account = combine(read_files(find_files(paths), overrides, workers, scheduler, quiet), overrides)
    return Imported(with_splits(table.select(SCHEMA.names())), account)


def read_upload(content: bytes, name: str = "The file", *, overrides: Overrides | None = None) -> Imported:
    """`read_matches` for one file's bytes. `name` appears in messages, and may give the date."""
    table, account = combine([read_file(content, name, overrides)], overrides)
    return Imported(with_splits(table.select(SCHEMA.names())), account)


def import_matches(
    paths: Paths,
    out: Path | str,
    *,
    overrides: Overrides | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    quiet: bool = True,
    force: bool = False,
) -> Account:
    """`read_matches`, and then write the table to `out`, whole or not at all.

    If `out` is among `paths`, or in one of those folders, the rest is added to it. Otherwise a file at `out` is
    replaced only if nothing in it would be lost, or with `force`.
    """
    out, files = Path(out), find_files(paths)
    others = [file for file in files if not (out.is_file() and file.exists() and file.samefile(out))]
    content = read_bytes(out) if len(others) < len(files) else b""
    season = [read_file(content, str(out), overrides)] if content else []
    if season and (failures := season[0].account.failures()):
        raise PicksetError(f"Nothing was written, since the table to add to cannot be read. {failures[0]}")
    extending = bool(season) and unpack.kind_of(content[: unpack.HEAD]) == "table"
    check_destination(out, force=force or extending)
    readings = season + read_files(others, overrides, workers, scheduler, quiet)
    table, account = combine(readings, overrides, extending=extending)
    if extending:
        extend_table(with_splits(table), out, content, force=force)
    else:
        write_table(with_splits(with_earlier_splits(table, out)), out, force=force)
    return account


def find_files(paths: Paths) -> list[Path]:
    """The files named, and those under the folders named, in a fixed order. An unpacked export counts as one file."""
    given = [Path(path) for path in ([paths] if isinstance(paths, Path | str) else paths)]
    files = list(dict.fromkeys(file for path in given for file in _walk(path)))
    if not files:
        raise PicksetError(f"There are no files in {', '.join(map(str, given))}. Give demos, logs, exports or tables.")
    return files


def _walk(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        # The shells of Windows leave patterns to the program.
        pattern = not path.exists() and "*" in path.name and "**" not in path.name
        yield from (pattern and sorted(path.parent.glob(path.name))) or [path]
        return
    unreadable: list[OSError] = []
    for folder, folders, names in os.walk(path, onerror=unreadable.append):
        if is_export_folder(Path(folder)):
            folders.clear()
            yield Path(folder)
        else:
            folders[:] = sorted(name for name in folders if not unpack.is_clutter(name))
            yield from (Path(folder, name) for name in sorted(names) if not unpack.is_clutter(name))
    yield from (Path(error.filename) for error in unreadable)


def read_files(
    files: Sequence[Path], overrides: Overrides | None, workers: int | None, scheduler: str | None, quiet: bool
) -> list[Reading]:
    """One reading for each file, in order."""
    if workers is not None:
        workers = whole("workers", workers, least=1, most=1024)
    else:
        workers = max(1, min(cores(), MOST_WORKERS, len(files), sum(map(_effort, files)) // BYTES_PER_WORKER))
    readings: list[Reading] = []
    with progress_bar("Importing", quiet=quiet or len(files) < 2) as show:

        def gather(results: Iterable[Reading]) -> None:
            for reading in results:
                readings.append(reading)
                show(len(readings) / len(files), f"{len(readings):,} of {len(files):,} files")

        if workers == 1 and scheduler is None:
            gather(read_file(file, str(file), overrides) for file in files)
            return readings
        with executor(workers, scheduler) as pool:
            try:
                jobs = [pool.submit(read_file, file.absolute(), str(file), overrides) for file in files]
                gather(job.result() for job in jobs)
            except Exception as error:  # Each kind of executor has its own. A file's faults are in its reading.
                raise PicksetError(
                    f"A worker failed with {type(error).__name__}, and nothing was written. Check that each has "
                    "pickset and enough memory, or read in this process with --workers 1."
                ) from error
    return readings


def _effort(file: Path) -> int:
    packed = file.suffix.lower().lstrip(".") in (*unpack.DECOMPRESSORS, "zip")
    return file.stat().st_size * (10 if packed else 1) if file.is_file() else 0


def combine(readings: Sequence[Reading], overrides: Overrides | None = None, *, extending: bool = False) -> Imported:
    """One table, with any columns of the users' own. If `extending`, it begins with all of the first reading."""
    account = Account()
    for reading in readings:
        account.add_notes(reading.account)
    frames = [frame for reading in readings for frame in reading.frames]
    if not frames:
        causes = account.failures() or ["There is nothing but hidden files. Give demos, logs, exports or tables."]
        raise PicksetError(causes[0] if len(causes) == 1 else "\n  ".join(["No file can be used.", *causes]))
    table = join_matches(frames, account.left_out, extending=extending)
    account.count(table)
    account.incomplete = {match: str(held) for match, held in coverage(table, overrides).items() if not held.whole}
    return Imported(table, account)
