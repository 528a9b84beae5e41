"""Fuzz the log reader and the ledger, guided by coverage. Needs `pip install atheris`.

python benchmarks/import_fuzz.py [RUNS]

Any input must give a PicksetError, or rows that the table reader accepts unchanged, within five seconds.
"""

import io
import random
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["pickset.buy"]):
    from pickset.buy.importers.log.reader import read_log
    from pickset.buy.ledger import CLOCK, settle
    from pickset.buy.records.account import Account
    from pickset.buy.table import parse_table
    from pickset.errors import PicksetError

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from server_log import Log, played_match

OTHER_LINES = [
    'World triggered "Warmup_Start"',
    'World triggered "Match_Start" on "de_dust2"',
    'MatchStatus: Score: 1:0 on map "de_nuke" RoundsPlayed: 1',
    "Game Over: competitive",
    "JSON_BEGIN{",
]
checked = set()


def seeds():
    for game in ("cs2", "csgo"):
        log = Log(4, game)
        log.bots = {3}
        log.freeze()
        log.buy(0, "hegrenade", "smokegrenade", "assaultsuit")
        log.refund(0, 300)
        log.leave_zone(0, "weapon_glock", "weapon_flashbang", "kevlar(100)")
        log.go()
        log.kill(0, 2)
        for text in ('dropped "glock"', "threw molotov", "disconnected", 'triggered "Planted_The_Bomb"'):
            log.by(1, text)
        log.by(1, f"assisted killing {log.tag(2)}")
        log.win()
        log.swap()
        log.round(buys={0: "p250"})
        for text in OTHER_LINES:
            log.say(text)
        log.restart()
        yield log.bytes()
    yield played_match(3, players=2).bytes()


SEED_LINES = [line for seed in seeds() for line in seed.splitlines()]


def mutate(data, most, seed):
    """Half the time, move whole lines or change one, since random bytes seldom make a line that the reader knows."""
    chance, lines = random.Random(seed), data.split(b"\n")
    if chance.random() < 0.5:
        return atheris.Mutate(data, most)
    for _ in range(chance.randint(1, 4)):
        at, line = chance.randrange(len(lines) + 1), chance.choice(SEED_LINES)
        lines[at : at + chance.randrange(3)] = [atheris.Mutate(line, 300) if chance.random() < 0.3 else line]
    return b"\n".join(lines)[:most]


def one_input(data):
    try:
        matches = list(settle(read_log(io.BytesIO(data)), Account()))
    except PicksetError:
        return
    for match in matches:
        rows = match.drop(CLOCK)
        if (text := rows.write_csv()) not in checked:
            checked.add(text)
            assert parse_table(text.encode()).drop("name", "map").equals(rows.drop("name", "map"))


if __name__ == "__main__":
    corpus = Path(tempfile.mkdtemp())
    for index, seed in enumerate(seeds()):
        (corpus / str(index)).write_bytes(seed)
    runs = sys.argv[1] if len(sys.argv) > 1 else 25_000
    options = [f"-runs={runs}", "-seed=1", "-timeout=5", "-max_len=12000", f"-artifact_prefix={corpus}/"]
    atheris.Setup([sys.argv[0], str(corpus), *options], one_input, custom_mutator=mutate)
    atheris.Fuzz()
