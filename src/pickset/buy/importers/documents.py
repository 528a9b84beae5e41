"""JSON from someone else's program, checked against the fields that an importer needs."""

import json
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import msgspec

from pickset.errors import PicksetError

MAX_JSON_BYTES = 100_000_000
MAX_ENTRIES = 500


class Camel(msgspec.Struct, rename="camel", kw_only=True, gc=False):
    """An object whose keys are in camelCase."""


class InRound(Camel):
    round_number: int


def decode[T](content: bytes, shape: type[T], what: str, *, allow_nan: bool = False) -> T:
    """`what` names the expected format. A message never quotes the file, which could hold anything."""
    try:
        text = content.decode("utf-8-sig")
        if allow_nan:
            return msgspec.convert(json.loads(text, parse_constant=_missing), shape, strict=False)
        return msgspec.json.decode(text, type=shape, strict=False)
    except msgspec.ValidationError as error:
        place = str(error).rpartition(" - at ")[2] if " - at " in str(error) else "the top"
        raise PicksetError(f"It is not {what}: a field is missing or wrong at {place}. Export it again.") from error
    except RecursionError as error:
        raise PicksetError(f"Its JSON is nested too deeply, by hundreds of levels, to be {what}.") from error
    except ValueError as error:
        raise PicksetError(f"It is not {what}, or is cut short: it is not one whole JSON value in UTF-8.") from error


def by_round[E: InRound](events: Iterable[E], most: int = MAX_ENTRIES) -> dict[int, list[E]]:
    grouped = defaultdict(list)
    for event in events:
        grouped[event.round_number].append(event)
        few(grouped[event.round_number], most)
    return grouped


def few[T](entries: list[T], most: int = MAX_ENTRIES) -> list[T]:
    if len(entries) > most:
        raise PicksetError(f"It has over {most:,} rounds, players, or events in a round, so it is not one match.")
    return entries


def _missing(_: str) -> Any:
    return None
