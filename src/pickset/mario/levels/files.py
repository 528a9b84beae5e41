"""Level files: JSON with a level's kind, its world, and the game's own bytes in hex."""

import json
from pathlib import Path

import msgspec

from pickset.errors import PicksetError
from pickset.mario.levels.level import Level
from pickset.runs.outputs import writing

FORMAT = 1
LARGEST_FILE = 100_000  # bytes; a level takes about 1,000


class _Versioned(msgspec.Struct):
    format: int


class _Stored(_Versioned):
    kind: str
    world: int
    area: str
    enemies: str


def read_level(path: Path | str) -> Level:
    path = Path(path)
    try:
        if not path.is_file():
            raise PicksetError(f"There is no level file at {path}.")
        with path.open("rb") as file:
            content = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise PicksetError(f"Cannot read {path}: {error.strerror}.") from error
    return decode_level(content, str(path))


def decode_level(content: bytes, name: str) -> Level:
    """The level in a file's bytes. `name` is for messages."""
    if len(content) > LARGEST_FILE:
        raise PicksetError(f"{name} has over {LARGEST_FILE:,} bytes, too many for a level file.")
    try:
        tree = json.loads(content)
        if (version := msgspec.convert(tree, _Versioned).format) != FORMAT:
            raise PicksetError(f"`format` is {version}, and this pickset reads format {FORMAT}.")
        stored = msgspec.convert(tree, _Stored)
        area, enemies = _from_hex("area", stored.area), _from_hex("enemies", stored.enemies)
        return Level(stored.kind.strip().lower(), stored.world, area, enemies)
    except PicksetError as error:
        raise PicksetError(f"In {name}, {error}") from error
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        fields = ", ".join(_Stored.__struct_fields__)
        raise PicksetError(f"{name} is not a level file ({error}). One is a JSON object of {fields}.") from error


def write_level(level: Level, out: Path | str, *, force: bool = False) -> None:
    stored = _Stored(
        format=FORMAT, kind=level.kind, world=int(level.world), area=level.area.hex(), enemies=level.enemies.hex()
    )
    with writing(out, "mario levels", force=force) as scratch:
        scratch.write_bytes(msgspec.json.format(msgspec.json.encode(stored)) + b"\n")


def _from_hex(field: str, text: str) -> bytes:
    try:
        return bytes.fromhex(text)
    except ValueError as error:
        raise PicksetError(f"`{field}` must be pairs of hex digits ({error}).") from error
