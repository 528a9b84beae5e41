"""Numbers that a caller gives: NumPy's count as Python's, and any other value gets a message."""

import numbers
from typing import Any

from pickset.errors import PicksetError

LARGEST = 10**15  # beyond any count or amount that is meant, and exact as a float


def whole(name: str, value: Any, least: int = 0, most: int = LARGEST) -> int:
    """`value` as an int from `least` to `most`. A float with no fraction, such as 1e4, is one."""
    if not (_is_within(value, least, most) and value == int(value)):
        raise PicksetError(f"{name} must be a whole number from {least:,} to {most:,}, not {_shown(value)}.")
    return int(value)


def real(name: str, value: Any, least: float = 0, most: float = LARGEST) -> float:
    """`value` as a float from `least` to `most`."""
    if not _is_within(value, least, most):
        raise PicksetError(f"{name} must be a number from {least:g} to {most:g}, not {_shown(value)}.")
    return float(value)


def positive(name: str, value: Any, most: float = LARGEST) -> float:
    """`value` as a float above 0."""
    if not _is_within(value, 0, most) or value == 0:
        raise PicksetError(f"{name} must be a number above 0 and at most {most:g}, not {_shown(value)}.")
    return float(value)


def _is_within(value: Any, least: float, most: float) -> bool:
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        return False
    return least <= (int(value) if isinstance(value, numbers.Integral) else float(value)) <= most


def _shown(value: Any) -> str:
    if isinstance(value, int) and abs(value) > 10**30:  # Python refuses to print the longest
        return "a number of over 30 digits"
    return str(value) if isinstance(value, numbers.Number) else repr(value)
