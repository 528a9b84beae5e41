import numpy as np
import pytest

from pickset.compute.crew import Crew, shared


@shared
def add(item, thread, totals, amounts):
    for _ in range(amounts[item]):
        totals[item] = np.sqrt(totals[item] ** 2) + 1  # slow enough for helpers to get a turn


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_every_item_is_done_once_and_before_the_call_returns(threads):
    crew, random = Crew(threads), np.random.default_rng(0)
    for count in random.integers(0, 40, 300):
        totals, amounts = np.zeros(count), random.integers(2000, size=count)
        crew.run(add, int(count), totals, amounts)
        assert np.array_equal(totals, amounts)
