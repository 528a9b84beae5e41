"""Advice under a loadout. Masking alone would turn a player who wants an AK-47 and may not have one into a saver."""

from functools import lru_cache

import numpy as np
import torch
from torch import Tensor

from pickset.buy.catalogue import GUN, KEVLAR, KIND, KINDS, NAMES, PRIMARY, SUIT
from pickset.buy.game.legality import Menu

_OWN = np.arange(len(NAMES)) + len(KINDS)
_SAME_CLASS = np.where(GUN, KIND, np.where(_OWN[SUIT] == _OWN, _OWN[KEVLAR], _OWN))
_SAME_SLOT = np.where(PRIMARY, KINDS.index("rifle"), _SAME_CLASS)


@lru_cache(maxsize=16)
def _relatives(menu: Menu) -> tuple[list[np.ndarray], np.ndarray]:
    """Groups of entries that can stand in for each other, closest first; and the size of each entry's parts (A, A)."""
    shapes = (menu.counts @ np.eye(_OWN[-1] + 1)[classes] for classes in (_SAME_CLASS, _SAME_SLOT))
    groups = [
        np.unique(shape.astype(np.int8).view(f"V{shape.shape[1]}")[:, 0], return_inverse=True)[1] for shape in shapes
    ]
    return groups, menu.within(menu.counts) * (1 + menu.counts.sum(1))


def substitute(step: Tensor, menu: Menu, stocked: np.ndarray) -> Tensor:
    """Move the probability of entries that are not `stocked` (H, A): to guns of the same class or the other armour,
    failing that to any other primary, and failing that to the largest part of the entry that is stocked."""
    groups, parts = _relatives(menu)
    wanted = step.double().exp()
    offered = wanted * torch.from_numpy(stocked)
    moved, homeless = offered, wanted - offered
    for group in groups:
        members = torch.eye(int(group.max()) + 1, dtype=torch.float64)[group]
        takers = (offered @ members)[..., group]
        moved = moved + offered / takers.clamp(min=1e-300) * (homeless @ members)[..., group]
        homeless = homeless * (takers == 0)
    largest = torch.from_numpy((parts * stocked[:, None]).argmax(2))
    return moved.scatter_add(2, largest.expand_as(moved), homeless).log().float()
