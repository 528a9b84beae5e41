import numpy as np
import pytest

from pickset.errors import PicksetError
from pickset.runs.numbers import positive, real, whole


@pytest.mark.parametrize("value", [3, 3.0, np.int8(3), np.uint64(3), np.float16(3)])
def test_any_kind_of_number_becomes_pythons(value):
    assert [repr(check("n", value)) for check in (whole, real, positive)] == ["3", "3.0", "3.0"]


@pytest.mark.parametrize("check", [whole, real, positive])
def test_anything_else_is_named(check):
    for value in (-1, 10**5000, np.nan, np.inf, "3", None, True, [3], 1j):
        with pytest.raises(PicksetError, match=r"^steps must be a"):
            check("steps", value)


def test_fractions_and_zero():
    assert real("n", 0) == whole("n", 0) == 0
    for check, value in ((whole, 0.5), (positive, 0)):
        with pytest.raises(PicksetError, match=f"not {value}"):
            check("n", value)
