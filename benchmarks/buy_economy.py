"""Check the economy against server logs: one step at a time, and over whole matches with the money lines taken out.

python benchmarks/buy_economy.py LOG...
"""

import io
import math
import re
import sys
from collections import Counter
from itertools import pairwise
from pathlib import Path

from pickset.buy.catalogue import load_catalogue
from pickset.buy.importers.bulk import read_upload
from pickset.buy.importers.log.reader import read_log
from pickset.buy.records.cash import next_cash
from pickset.buy.records.matches import split_matches, team_letters


def steps(log):
    """For each player-round that has a next one: its play and turn, the economy's cash, and the log's."""
    for match in split_matches(read_log(io.BytesIO(log)), Counter()):
        shop = load_catalogue(match[0].setting.game, match[0].setting.date)
        for at, (play, following) in enumerate(pairwise(match)):
            cash = next_cash(match, team_letters(match), at, shop)
            actual = {turn.player: turn.money for turn in following.turns}
            for turn in play.turns:
                if actual.get(turn.player) is not None:
                    yield play, turn, cash.get(turn.player, math.nan), actual[turn.player]


def rebuilt(log, pattern, column):
    """How many cells of a column are exact, unknown and wrong once the lines that match are taken out."""
    bare = b"".join(line for line in log.splitlines(keepends=True) if not re.search(pattern, line))
    pairs = zip(read_upload(log).table[column], read_upload(bare).table[column], strict=True)
    return Counter(
        "unknown" if ours is None else "exact" if ours == true else "wrong" for true, ours in pairs if true is not None
    )


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:]):
        log = path.read_bytes()
        found = list(steps(log))
        print(f"{path.name}: the next round's cash is exact in {sum(a == b for *_, a, b in found)} of {len(found)}")
        for play, turn, cash, actual in found:
            if cash != actual:
                print(f"  after round {play.number}, {turn.player} ({turn.side}): {cash:.0f}, not {actual}")
        for what, pattern in {
            "money lines": rb" money change ",
            "those and CS2's tables": rb' money change |"player_\d+" :',
        }.items():
            print(
                f"  without {what}:", *(f"{name} {dict(rebuilt(log, pattern, name))}" for name in ("money", "bought"))
            )
