"""The season's SQLite file: its layout, its transactions, and its matches as a table. See docs/season.md.

It keeps SQLite's rollback journal, so that at rest it is one file that can be copied, synced or kept on a share.
"""

import io
import sqlite3
from collections.abc import Iterable, Iterator
from compression import zstd
from contextlib import closing, contextmanager, suppress
from itertools import batched
from pathlib import Path

import msgspec
import platformdirs
import polars as pl

from pickset.buy.table.schema import SCHEMA
from pickset.errors import PicksetError

FORMAT = 1
SQLITE_MAGIC = b"SQLite format 3\0"
TITLE = "title"  # the column in which a table carries a match's title
_APPLICATION = int.from_bytes(b"PkSt")
_WAIT_SECONDS = 300  # for another process to finish adding
_MOST_BYTES = 50_000_000  # of one match's rows, unpacked
_AT_ONCE = 200  # matches
_LAYOUT = f"""
    PRAGMA application_id = {_APPLICATION};
    PRAGMA user_version = {FORMAT};
    CREATE TABLE teams (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
    CREATE TABLE spellings (key TEXT PRIMARY KEY, team INTEGER NOT NULL REFERENCES teams) WITHOUT ROWID;
    CREATE TABLE matches (
        number INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE, title TEXT, source TEXT,
        date TEXT, day TEXT NOT NULL, map TEXT, rounds INTEGER NOT NULL, lacks TEXT NOT NULL,
        team_a INTEGER NOT NULL REFERENCES teams, team_b INTEGER NOT NULL REFERENCES teams,
        score_a INTEGER, score_b INTEGER, words TEXT NOT NULL
    );
    CREATE TABLE contents (match INTEGER PRIMARY KEY REFERENCES matches ON DELETE CASCADE, rows BLOB NOT NULL);
    CREATE TABLE marks (
        match INTEGER REFERENCES matches ON DELETE CASCADE, mark INTEGER, PRIMARY KEY (match, mark)
    ) WITHOUT ROWID;
    CREATE TABLE players (
        match INTEGER REFERENCES matches ON DELETE CASCADE, player TEXT, letter TEXT NOT NULL,
        PRIMARY KEY (match, player)
    ) WITHOUT ROWID;
    CREATE INDEX spellings_by_team ON spellings (team);
    CREATE INDEX matches_by_day ON matches (day);
    CREATE INDEX matches_by_team_a ON matches (team_a);
    CREATE INDEX matches_by_team_b ON matches (team_b);
    CREATE INDEX marks_by_mark ON marks (mark);
    CREATE INDEX players_by_player ON players (player)
"""
_ADVICE = {
    sqlite3.SQLITE_BUSY: "Another program is holding it. Close that, and try again.",
    sqlite3.SQLITE_NOTADB: "It is not a season. Name another file.",
    sqlite3.SQLITE_CORRUPT: "It is damaged. Restore a copy, or add its matches to a new season.",
}


def default_season() -> Path:
    return platformdirs.user_data_path("pickset") / "season.sqlite"


def season_at(path: Path) -> Path | None:
    """The season that a user means by `path`, if any: an SQLite file, or their own for the bare word `season`."""
    with suppress(OSError):  # whoever reads the file next says what is wrong with it
        if path.is_file():
            with path.open("rb") as file:
                return path if file.read(len(SQLITE_MAGIC)) == SQLITE_MAGIC else None
    return default_season() if path == Path("season") and not path.exists() else None


@contextmanager
def transaction(path: Path, *, write: bool = False) -> Iterator[sqlite3.Connection]:
    """All of the block or none of it. A season that does not exist reads as empty, and the first write makes it."""
    try:
        if write:
            path.parent.mkdir(parents=True, exist_ok=True)
        # SQLite would take a file of one byte for an empty one, and write over it.
        if path.exists() and (not path.is_file() or 0 < path.stat().st_size < len(SQLITE_MAGIC)):
            raise PicksetError(f"Cannot use the season {path}. {_ADVICE[sqlite3.SQLITE_NOTADB]}")
        with closing(_begin(path, write)) as database:
            yield database
            database.execute("COMMIT")
    except (sqlite3.Error, zstd.ZstdError, msgspec.DecodeError, OSError) as error:
        code = getattr(error, "sqlite_errorcode", None if isinstance(error, OSError) else sqlite3.SQLITE_CORRUPT)
        cause = f"{str(getattr(error, 'strerror', error)).capitalize()}. Check the path, its permissions and the disk."
        raise PicksetError(f"Cannot use the season {path}. {_ADVICE.get(code or 0, cause)}") from error


def _begin(path: Path | None, write: bool) -> sqlite3.Connection:
    on_disk = path and (write or path.exists())
    database = sqlite3.connect(
        path.absolute() if path and on_disk else ":memory:", timeout=_WAIT_SECONDS, autocommit=True
    )
    try:
        database.row_factory = sqlite3.Row
        # Without spilling, others can read until the moment of the commit.
        database.executescript("PRAGMA foreign_keys = ON; PRAGMA cache_spill = OFF; PRAGMA trusted_schema = OFF")
        database.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        application, version, changes = (
            database.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("application_id", "user_version", "schema_version")
        )
        if not changes and on_disk and not write:  # as a kill during the very first adding leaves it
            database.close()
            return _begin(None, write)
        if not changes:
            database.executescript(_LAYOUT)
        elif application != _APPLICATION:
            raise PicksetError(f"Cannot use the season {path}. {_ADVICE[sqlite3.SQLITE_NOTADB]}")
        elif version > FORMAT:
            raise PicksetError(f"{path} has format {version}, and this pickset reads up to {FORMAT}. Upgrade pickset.")
    except BaseException:
        database.close()
        raise
    return database


def pack(match: pl.DataFrame) -> bytes:
    """One match's rows as JSON lines, in Zstandard. Columns of the user's own are kept, as text."""
    own = [column for column in match if column.name not in (*SCHEMA, TITLE) and column.count()]
    texts = [pl.Series(column.name, [None if cell is None else str(cell) for cell in column]) for column in own]
    lines = match.select(SCHEMA.names()).hstack(texts).write_ndjson().encode()
    if len(lines) > _MOST_BYTES:
        raise PicksetError(f"A match takes over {_MOST_BYTES:,} bytes, the limit. Give each map its own name.")
    return zstd.compress(lines, options={zstd.CompressionParameter.checksum_flag: 1})


def load(database: sqlite3.Connection, numbers: Iterable[int]) -> pl.DataFrame:
    """These matches as one table, in this order, with today's team names and any columns of the user's own."""
    query = """
        SELECT rows, matches.name, title, a.name, b.name FROM matches JOIN contents ON match = number
        JOIN teams a ON a.id = team_a JOIN teams b ON b.id = team_b WHERE number = ?
    """
    parts = [pl.DataFrame(schema=SCHEMA)]
    for batch in batched(numbers, _AT_ONCE, strict=False):
        parts.append(_unpack([tuple(row) for number in batch for row in database.execute(query, [number])]))
    return pl.concat(parts, how="diagonal")


def _unpack(stored: list[tuple]) -> pl.DataFrame:
    contents = [zstd.ZstdDecompressor().decompress(rows, _MOST_BYTES) for rows, *_ in stored]
    names = {name: pl.String for lines in contents for name in msgspec.json.decode(lines[: lines.find(b"\n")])}
    try:
        table = pl.read_ndjson(io.BytesIO(b"".join(contents)), schema={**SCHEMA, **names, **SCHEMA})
    except pl.exceptions.PolarsError as error:
        raise msgspec.DecodeError from error
    labels = pl.DataFrame(
        [row[1:] for row in stored], dict.fromkeys(("match", TITLE, "A", "B"), pl.String), orient="row"
    )
    labels = labels[[place for place, lines in enumerate(contents) for _ in range(lines.count(b"\n"))]]
    table = table.with_columns(labels["match"], team_name=labels["A"].zip_with(table["team"] == "A", labels["B"]))
    return table.with_columns(labels[TITLE]) if labels[TITLE].count() else table


def read_season(path: Path) -> pl.DataFrame:
    """Every match, in the order of adding."""
    with transaction(path) as database:
        table = load(database, [number for (number,) in database.execute("SELECT number FROM matches ORDER BY 1")])
    if table.is_empty():
        raise PicksetError("The season has no match yet. Add some with `pickset buy season add`.")
    return table
