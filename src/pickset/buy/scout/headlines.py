"""The few sentences that a coach reads out."""

from pickset.buy.scout.answers import Situation
from pickset.buy.scout.cases import LOST_PISTOL, SITUATIONS
from pickset.buy.scout.players import Habits
from pickset.buy.scout.rates import Rate

NOTABLE = 0.1  # how far above the league's a pulled rate must be to be worth a sentence
_MOST = 2  # such sentences on calls
_PLAYERS_DO = {
    "awp": "has the AWP in {} full buys",
    "no_armour": "goes without armour in {} rounds with a primary",
    "drops": "drops a gun in {} full buys",
}


def about_calls(situations: list[Situation]) -> list[str]:
    """A lost pistol round on each side, then wherever else they differ most from the league."""
    said, leanings = [], []
    for situation in situations:
        lead = f"As {situation.side} {situation.when}"
        if situation.when != SITUATIONS[LOST_PISTOL]:
            call, rate = max(situation.calls.items(), key=lambda entry: entry[1].rate - entry[1].league)
            leanings.append((rate.rate - rate.league, f"{lead} they {call} more than most: {_counted(rate)}."))
            continue
        call, rate = max(situation.calls.items(), key=lambda entry: (entry[1].count, entry[1].rate))
        seen = f"they called a {call} in {_counted(rate)}" if rate.of else "they have not been seen"
        (answer,) = situation.answers
        said.append(f"{lead} {seen}. Answer with a {answer.call}, which wins the round {answer.round_win:.0%}.")
    return said + [sentence for lean, sentence in sorted(leanings, reverse=True)[:_MOST] if lean >= NOTABLE]


def about_players(players: list[Habits]) -> list[str]:
    said = []
    for choice, words in _PLAYERS_DO.items():
        rate, name = max(((getattr(player, choice), player.name) for player in players), key=lambda one: one[0].rate)
        if rate.rate - rate.league >= NOTABLE and rate.count > 1:
            said.append(f"{name} {words.format(f'{rate.count} of {rate.of}')}.")
    return said


def _counted(rate: Rate) -> str:
    return f"{rate.count} of {rate.of} (expect {rate.rate:.0%}; league {rate.league:.0%})"
