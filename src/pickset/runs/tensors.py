"""Named arrays and a JSON note in one safetensors file, with a format version and a checksum."""

import json
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from pickset.errors import PicksetError
from pickset.runs.files import write_whole

FORMAT = 1
Arrays = dict[str, np.ndarray]


def _checksum(arrays: Mapping[str, np.ndarray], note: str) -> int:
    total = zlib.crc32(note.encode())
    for name in sorted(arrays):
        array = arrays[name]
        total = zlib.crc32(f"{name}{array.dtype}{array.shape}".encode(), total)
        total = zlib.crc32(array.reshape(-1).view(np.uint8).data, total)
    return total


def save_arrays(path: Path, arrays: Mapping[str, np.ndarray], note: Mapping[str, Any] | None = None) -> None:
    """Store them whole. Numbers that are not finite are refused, so a run that diverges keeps its last good files."""
    arrays = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    for name, array in arrays.items():
        if array.dtype.kind == "f" and not np.isfinite(array).all():
            raise PicksetError(
                f"Training diverged: {name} holds NaN or infinity, so {path} was not written. "
                "Check the data for huge values, or train with a lower learning rate."
            )
    text = json.dumps(note or {})
    # One header entry, because safetensors orders several at random and equal weights should be equal files.
    header = json.dumps({"format": FORMAT, "checksum": _checksum(arrays, text), "note": text})
    write_whole(path, safetensors.numpy.save(arrays, {"pickset": header}))


def load_arrays(path: Path) -> tuple[Arrays, dict[str, Any]]:
    """The arrays and the note that `save_arrays` stored."""
    damaged = PicksetError(f"{path} is damaged or was not written by pickset. Restore it from a copy, or train again.")
    try:
        with safetensors.safe_open(path, "np") as file:
            header = json.loads((file.metadata() or {})["pickset"])
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if header["format"] > FORMAT:
            raise PicksetError(f"{path} has format {header['format']}; this pickset reads up to {FORMAT}. Upgrade it.")
        if header["checksum"] != _checksum(arrays, header["note"]):
            raise damaged
        return arrays, json.loads(header["note"])
    except FileNotFoundError as error:
        raise PicksetError(f"{path} is missing. Restore it, or run the training command again.") from error
    except (safetensors.SafetensorError, OSError, KeyError, TypeError, ValueError) as error:
        raise damaged from error


def is_ours(path: Path) -> bool:
    """Whether `save_arrays` wrote this file, going by its header alone."""
    try:
        with safetensors.safe_open(path, "np") as file:
            return "pickset" in (file.metadata() or {})
    except safetensors.SafetensorError, OSError:
        return False
