import pytest
import torch
from threadpoolctl import ThreadpoolController

from pickset.compute.threads import limited


@pytest.fixture(autouse=True)
def two_threads():
    """The suite runs on one, which would hide a limit that stays."""
    with ThreadpoolController().limit(limits=2, user_api="blas"):
        yield


def counts():
    return torch.get_num_threads(), [pool["num_threads"] for pool in ThreadpoolController().info()]


def test_the_callers_counts_come_back_after_a_failure():
    before = counts()
    with pytest.raises(ZeroDivisionError), limited(3):
        assert torch.get_num_threads() == 3
        raise ZeroDivisionError
    assert counts() == before


def test_they_come_back_when_blocks_overlap_as_they_do_on_a_servers_threads():
    before, first, second = counts(), limited(3), limited(5)
    first.__enter__()
    second.__enter__()
    first.__exit__(None, None, None)
    second.__exit__(None, None, None)
    assert counts() == before
