"""Whether a match is the game that the odds and the calls are made for."""

import numpy as np

from pickset.buy.game import schedule
from pickset.buy.game.economy import TEAM
from pickset.buy.table.rounds import Rounds


def unlike_the_game(rounds: Rounds) -> dict[str, str]:
    """Why, for each match that is not five a side with the catalogue's halves. Wingman is one such."""
    on_b, found = (rounds.table["team"] == "B").to_numpy(), {}
    for match in np.unique(rounds.match):
        rows = np.flatnonzero(rounds.match == match)
        rules, name = rounds.catalogues[rounds.shop[rows[0]]].rules, rounds.table["match"][int(rows[0])]
        sizes = np.unique(2 * rounds.number[rows] + on_b[rows], return_counts=True)[1]
        rows = rows[~rounds.overtime[rows]]
        opening_side = rounds.side[rows] ^ on_b[rows] ^ schedule.sides_swapped(rounds.number[rows], rules)
        if abs((size := round(np.median(sizes))) - TEAM) > 1:
            found[name] = f"it is {size} a side, not {TEAM}"
        elif len(set(opening_side.tolist())) > 1:
            found[name] = f"its halves are not {rules.half_rounds} rounds long, which --catalogue can change"
    return found
