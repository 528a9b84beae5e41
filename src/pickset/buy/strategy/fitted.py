"""All that strategy learned from real matches, and its file."""

from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path

import numpy as np

from pickset.buy.strategy.aftermath import Aftermath
from pickset.buy.strategy.round_odds import RoundOdds
from pickset.buy.strategy.tendencies import Tendencies
from pickset.runs.tensors import Arrays, load_arrays

SHIPPED = Path(__file__).parent / "shipped"
FILE = "fitted.safetensors"
_PARTS = {"odds": RoundOdds, "aftermath": Aftermath, "tendencies": Tendencies}


@dataclass(frozen=True, kw_only=True, eq=False)
class Fitted:
    odds: RoundOdds
    aftermath: Aftermath
    tendencies: Tendencies
    popularity: np.ndarray  # (items,): how often a player holds each

    def arrays(self) -> Arrays:
        parts = {name: vars(getattr(self, name)) for name in _PARTS}
        named = {f"{name}.{key}": array for name, part in parts.items() for key, array in part.items()}
        return named | {"popularity": self.popularity}


@cache
def shipped() -> Fitted:
    arrays, _ = load_arrays(SHIPPED / FILE)
    parts = {
        name: kind(**{field.name: arrays[f"{name}.{field.name}"] for field in fields(kind)})
        for name, kind in _PARTS.items()
    }
    return Fitted(**parts, popularity=arrays["popularity"])
