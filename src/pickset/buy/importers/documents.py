"""JSON from someone else's program, checked against the fields that an importer needs."""

import json
from typing import Any

import msgspec

from pickset.errors import PicksetError

MAX_JSON_BYTES = 100_000_000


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


def _missing(_: str) -> Any:
    return None
