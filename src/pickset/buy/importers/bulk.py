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
from pickset.buy.table import write_table
from pickset.buy.table.files import with_splits
from pickset.buy.table.spreadsheet import check_csv_name
from pickset.compute.workers import cores, executor
from pickset.errors import PicksetError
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
    table, account = combine(read_files(find_files(paths), overrides, workers, scheduler, quiet))
    return Imported(with_splits(table), account)


def read_upload(content: bytes, name: str = "The file", *, overrides: Overrides | None = None) -> Imported:
    """`read_matches` for one file's bytes. `name` appears in messages, and may give the date."""
    table, account = combine([read_file(content, name, overrides)])
    return Imported(with_splits(table), account)


def import_matches(
    paths: Paths,
    out: Path | str,
    *,
    overrides: Overrides | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    quiet: bool = True,
) -> Account:
    """`read_matches`, and then write the table to `out`, whole or not at all."""
    check_destination(Path(out))
    table, account = combine(read_files(find_files(paths), overrides, workers, scheduler, quiet))
    write_table(table, out)
    return account


def check_destination(out: Path) -> None:
    """`--out *.log`, or arguments in the wrong order, must not cost anyone a match."""
    check_csv_name(out)
    if out.is_dir():
        raise PicksetError(f"{out} is a folder. Name a file for the table, such as {out / 'matches.csv'}.")
    if out.is_file():
        with out.open("rb") as file:
            if unpack.kind_of(file.read(unpack.HEAD)) not in ("table", "empty", None):
                raise PicksetError(f"{out} exists and is not a match table. Name another file for the table.")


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
    if workers is None:
        workers = min(cores(), MOST_WORKERS, len(files), max(1, sum(map(_effort, files)) // BYTES_PER_WORKER))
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


def combine(readings: Sequence[Reading]) -> Imported:
    account = Account()
    for reading in readings:
        account.add_notes(reading.account)
    frames = [frame for reading in readings for frame in reading.frames]
    if not frames:
        causes = account.failures() or ["There is nothing but hidden files. Give demos, logs, exports or tables."]
        raise PicksetError(causes[0] if len(causes) == 1 else "\n  ".join(["No file can be used.", *causes]))
    table = join_matches(frames, account.left_out)
    account.count(table)
    return Imported(table, account)
