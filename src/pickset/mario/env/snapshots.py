"""Games as bytes that any process can read: a header with a version and a checksum, then safetensors."""

import json
import struct
import zlib

import numpy as np
import safetensors.numpy

from pickset.errors import PicksetError

FORMAT = 1
_MAGIC = b"pickset games"
_HEADER = struct.Struct(f"<{len(_MAGIC)}sHI")  # then the format and a checksum


def fields(prefix: str, records: np.ndarray) -> dict[str, np.ndarray]:
    """A view of each field. They are stored by name, so that a snapshot does not depend on a record's layout."""
    return {f"{prefix}.{name}": records[name] for name in records.dtype.names or ()}


def pack(parts: dict[str, np.ndarray], note: list[str]) -> bytes:
    body = safetensors.numpy.save(parts | {"note": np.frombuffer(json.dumps(note).encode(), np.uint8)})
    return _HEADER.pack(_MAGIC, FORMAT, zlib.crc32(body)) + body


def unpack(snapshot: bytes, like: dict[str, np.ndarray], games: int) -> tuple[dict[str, np.ndarray], list[str]]:
    """The parts and the note, if the parts have the names and shapes of `like`, for one game or for `games`."""
    if not isinstance(snapshot, bytes | bytearray) or len(snapshot) < _HEADER.size or not snapshot.startswith(_MAGIC):
        raise PicksetError("That is not a snapshot. Give load_state() the bytes that dump_state() returned.")
    _, version, checksum = _HEADER.unpack_from(snapshot)
    if version > FORMAT:
        raise PicksetError(f"The snapshot has format {version}; this pickset reads up to {FORMAT}. Upgrade it.")
    if checksum != zlib.crc32(body := bytes(snapshot[_HEADER.size :])):
        raise PicksetError("The snapshot is damaged or cut short. Use a whole copy of it.")
    parts = safetensors.numpy.load(body)
    note = json.loads(parts.pop("note").tobytes())
    if _shapes(parts) != _shapes(like):
        raise PicksetError(
            "The snapshot is of another kind of environment. Load it into one with the same id, and with the same "
            "arguments for its observation and offer."
        )
    if (count := len(next(iter(parts.values())))) not in (1, games):
        raise PicksetError(f"The snapshot holds {count} games, not {games}. Name the {count} to replace with games=.")
    return parts, note


def _shapes(parts: dict[str, np.ndarray]) -> dict[str, tuple[np.dtype, tuple[int, ...]]]:
    return {name: (part.dtype, part.shape[1:]) for name, part in parts.items()}
