"""A solved match for any catalogue: today's CS2 is shipped, and any other is solved once and kept in the cache."""

import contextlib
import hashlib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from pickset.buy.catalogue import Catalogue
from pickset.buy.strategy import fitted as fits
from pickset.buy.strategy.fitted import Fitted
from pickset.buy.strategy.gear import Ladder, ladder
from pickset.buy.strategy.solution import Grid, Solution
from pickset.compute.cache import cache_root
from pickset.errors import PicksetError
from pickset.runs.tensors import load_arrays, save_arrays

FORMAT = 1  # raise it when the solver would give another answer


@dataclass(frozen=True)
class Strategy:
    """All that a call rests on, for one catalogue."""

    catalogue: Catalogue
    fitted: Fitted
    solution: Solution

    @property
    def ladder(self) -> Ladder:
        return ladder(self.catalogue)


@lru_cache(maxsize=8)
def load_strategy(catalogue: Catalogue, fitted: Fitted | None = None) -> Strategy:
    """`fitted` is by default the shipped fit."""
    fitted = fitted or fits.shipped()
    name = file_name(catalogue, fitted)
    cached = cache_root() / "solved" / name
    for path in (fits.SHIPPED / name, cached):
        with contextlib.suppress(PicksetError):  # missing or damaged
            arrays, _ = load_arrays(path)
            grid = Grid(losses=arrays.pop("losses"), wealth=arrays.pop("wealth"))
            return Strategy(catalogue, fitted, Solution(rules=catalogue.rules, grid=grid, **arrays))

    from pickset.buy.strategy.solver import solve  # only this needs PyTorch
    from pickset.runs.progress import tell

    tell("Solving the match for these prices and rules, which takes some seconds. This happens once.")
    solution = solve(catalogue, fitted)
    with contextlib.suppress(PicksetError):  # without a writable cache it is only slower
        save_solution(cached, solution)
    return Strategy(catalogue, fitted, solution)


def save_solution(path: Path, solution: Solution) -> None:
    grid = {"losses": solution.grid.losses, "wealth": solution.grid.wealth}
    save_arrays(path, grid | {"logits": solution.logits, "samples": solution.samples})


def file_name(catalogue: Catalogue, fitted: Fitted) -> str:
    """Named after all that the solver reads, so a patch to a gun that nobody's usual buy holds needs no new one."""
    prices = ladder(catalogue).value.round().tolist(), catalogue.price("ak47"), catalogue.price("kevlar")
    digest = hashlib.sha256(repr((FORMAT, catalogue.rules, prices, catalogue.kill_award("ak47"))).encode())
    for array in fitted.arrays().values():
        digest.update(array.tobytes())
    return f"solved-{digest.hexdigest()[:16]}.safetensors"
