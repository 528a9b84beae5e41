"""Who bought a gun for whom."""

from dataclasses import dataclass

import numpy as np

from pickset.buy.catalogue import GUN, NAMES
from pickset.buy.table.links import NOBODY
from pickset.buy.table.rounds import Rounds


@dataclass(frozen=True, kw_only=True)
class Drop:
    item: str
    giver: int  # rows of the table
    receiver: int


def find_drops(rounds: Rounds) -> list[Drop]:
    """A drop is a gun that one player paid for and does not carry, and a team-mate carries and did not pay for."""
    surplus = (rounds.held + rounds.bought - rounds.carried) * GUN
    spare, drops = np.minimum(rounds.bought, surplus).clip(0), []
    for giver, item in np.argwhere(spare).tolist():
        takers = [mate for mate in rounds.mates[giver, ::-1].tolist() if mate != NOBODY and surplus[mate, item] < 0]
        takers.sort(key=lambda mate: not rounds.known[mate])  # the others may have paid for it themselves
        for receiver in takers[: spare[giver, item]]:
            surplus[receiver, item] += 1
            drops.append(Drop(item=NAMES[item], giver=giver, receiver=receiver))
    return drops
