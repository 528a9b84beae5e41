"""What a team's buys cost it in match odds, judged on what it could know before each round.

Every buy is first weighed beside a rough plan for the team's mean player, which is quick. The rounds that look worst
are then planned player by player, and the cost that is reported is that of the real buy against those very baskets.
"""

import contextlib
from dataclasses import dataclass

import numpy as np

from pickset.buy.catalogue import KEVLAR, SIDES, SUIT, helmet_price, to_counts, to_names
from pickset.buy.game import schedule
from pickset.buy.game.economy import TEAM
from pickset.buy.model.store import Model
from pickset.buy.question import Match, Player
from pickset.buy.strategy import gear
from pickset.buy.strategy.beliefs import believe
from pickset.buy.strategy.calls import CALLS
from pickset.buy.strategy.choice import choose, margin, usual_plans
from pickset.buy.strategy.played import Played
from pickset.buy.strategy.position import Buys, Position
from pickset.buy.strategy.store import Strategy
from pickset.buy.table.rounds import Rounds, after_buying
from pickset.buy.team import TeamAdvice, advise_team
from pickset.errors import PicksetError

SHOWN = 3
PLANNED = 8
WORTH_A_WORD = 0.001  # of match odds
CLEAR_FROM = 0.005  # any less is a grenade here or there, however sure the fits are of it


@dataclass(frozen=True, kw_only=True)
class Cost:
    """One round's buy beside the better one. Each pair is the real buy's figure, then the better one's."""

    round: int
    calls: tuple[str, str]
    round_win: tuple[float, float]
    match_win: tuple[float, float]
    spent: tuple[int, int]  # dollars a player
    cost: float  # of match odds
    interval: tuple[float, float]  # 95%
    advice: TeamAdvice  # its players are in the order of the table's rows

    @property
    def clear(self) -> bool:
        return self.interval[0] > 0 and self.cost >= CLEAR_FROM

    def gifts_of(self, place: int, names: list[str]) -> tuple[list[tuple[str, str]], list[tuple[str, str]]]:
        """What a player gives and gets in the better buy: each gun, and the team-mate's name."""
        gave = [(gift.item, names[gift.receiver]) for gift in self.advice.gifts if gift.giver == place]
        return gave, [(gift.item, names[gift.giver]) for gift in self.advice.gifts if gift.receiver == place]


@dataclass(frozen=True, kw_only=True)
class Verdict:
    costliest: list[Cost]  # at most `SHOWN`, dearest first
    judged: int  # rounds
    unjudged: list[int]  # the rounds whose cash, buys or score are not all known, or that the team began short-handed
    other_clear: int  # rounds besides that clearly cost something


def judge(strategy: Strategy, rounds: Rounds, played: Played, team: int, model: Model) -> Verdict:
    """Of one match. `team` is 0 for A."""
    seen, own = played.seen_by(team, "own"), (rounds.table["team"] == "AB"[team]).to_numpy()
    rows_of = [np.flatnonzero(own & (rounds.number == number)) for number in seen.number]
    beliefs = believe(strategy, seen)
    entries = [at for at, rows in enumerate(rows_of) if _can_be_judged(strategy, rounds, rows)]
    costs = []
    if entries:
        real = _buys(strategy, rounds, [(rows_of[at], *_as_bought(rounds, rows_of[at])) for at in entries])
        belief = beliefs[entries]
        choice = choose(strategy, belief, usual_plans(strategy, belief))
        behind = np.nanmax(choice.match_win[..., 0], axis=1) - _weigh(strategy, belief, real)[1][:, 0, 0]
        calls = seen.calls(strategy.catalogue)[:, 0]
        for at in np.array(entries)[np.argsort(-behind)[:PLANNED]].tolist():
            with contextlib.suppress(PicksetError):  # a damaged file can hold an inventory that no game shows
                advice = _advise(rounds, rows_of[at], own, model)
                costs.append(_cost(strategy, rounds, rows_of[at], beliefs[at : at + 1], CALLS[calls[at]], advice))
    costs = sorted((cost for cost in costs if cost.cost >= WORTH_A_WORD), key=lambda cost: -cost.cost)
    return Verdict(
        costliest=costs[:SHOWN],
        judged=len(entries),
        unjudged=np.delete(seen.number, entries).tolist(),
        other_clear=sum(cost.clear for cost in costs[SHOWN:]),
    )


def _can_be_judged(strategy: Strategy, rounds: Rounds, rows: np.ndarray) -> bool:
    known = (
        rounds.has_money[rows] & rounds.carried_known[rows] & ~np.isnan(rounds.spent[rows] + rounds.score[rows].sum(1))
    )
    if len(rows) != TEAM or not known.all():
        return False
    ours, theirs = rounds.score[rows[0]].astype(int)
    return not schedule.is_decided(ours, theirs, strategy.catalogue.rules)


def _as_bought(rounds: Rounds, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """What each spent and carried. A table does not show worn armour, so renewing it is not held against anyone."""
    prices, held, bought = np.array(rounds.catalogues[0].prices), rounds.held[rows], rounds.bought[rows]
    spent = rounds.spent[rows]
    whole_suit = (bought[:, SUIT] > 0) & (spent > bought @ prices - prices[SUIT] + helmet_price(prices))
    renewed = (held[:, KEVLAR] > 0) & ((bought[:, KEVLAR] > 0) | whole_suit)
    return np.minimum(spent - renewed * prices[KEVLAR], rounds.money[rows]), rounds.carried[rows]


def _as_advised(rounds: Rounds, rows: np.ndarray, advice: TeamAdvice) -> tuple[np.ndarray, np.ndarray]:
    gained = np.array([to_counts(basket.items) for basket in advice.players])
    for gift in advice.gifts:
        gained[gift.giver] -= to_counts([] if gift.held else [gift.item])
        gained[gift.receiver] += to_counts([gift.item])
    return np.array([basket.cost for basket in advice.players]), after_buying(rounds.held[rows], gained)


def _buys(strategy: Strategy, rounds: Rounds, teams: list[tuple[np.ndarray, np.ndarray, np.ndarray]]) -> Buys:
    """(N, 1), from each team's rows, what its players spent (P,), and what they carried (P, items)."""
    rows, spent, carried = (np.array(part)[:, None] for part in zip(*teams, strict=True))
    return Buys(
        spent=spent.mean(2, dtype=np.float32),
        gear=gear.gear_value(carried, strategy.catalogue.prices).mean(2),
        features=gear.team_features(gear.player_features(carried, rounds.side[rows]).mean(2)),
    )


def _weigh(strategy: Strategy, belief: Position, plans: Buys) -> tuple[np.ndarray, np.ndarray]:
    """Each plan's odds of the round and of the match, (N, plans, K). Naming each as a call keeps them all."""
    count = plans.spent.shape[1]
    choice = choose(strategy, belief, plans, np.broadcast_to(np.arange(count), plans.spent.shape))
    return choice.round_win[:, :count], choice.match_win[:, :count]


def _advise(rounds: Rounds, rows: np.ndarray, own: np.ndarray, model: Model) -> TeamAdvice:
    first, row = int(rows[0]), rounds.table.row(int(rows[0]), named=True)
    players = [
        Player(int(rounds.money[at]), have=to_names(rounds.held[at], held=True), id=rounds.table["player"][at])
        for at in rows.tolist()
    ]
    match = Match(
        round=row["round"],
        score=(row["team_score"], row["enemy_score"]),
        history=rounds.table.filter(own & (rounds.number < row["round"])),
        game=row["game"] or "cs2",
        date=row["price_date"] or row["date"],
        overrides=rounds.overrides,
    )
    return advise_team(SIDES[rounds.side[first]], players, match=match, model=model)


def _cost(
    strategy: Strategy, rounds: Rounds, rows: np.ndarray, belief: Position, call: str, advice: TeamAdvice
) -> Cost:
    both = _buys(strategy, rounds, [(rows, *_as_bought(rounds, rows)), (rows, *_as_advised(rounds, rows, advice))])
    plans = Buys(**{name: array.swapaxes(0, 1) for name, array in vars(both).items()})
    round_win, match_win = (odds[0].astype(float) for odds in _weigh(strategy, belief, plans))
    gain = match_win[1] - match_win[0]
    return Cost(
        round=int(rounds.number[rows[0]]),
        calls=(call, advice.call),
        round_win=tuple(round_win[:, 0].tolist()),
        match_win=tuple(match_win[:, 0].tolist()),
        spent=(round(rounds.spent[rows].mean()), round(plans.spent[0, 1])),
        cost=gain[0].item(),
        interval=((gain[0] - margin(gain)).item(), (gain[0] + margin(gain)).item()),
        advice=advice,
    )
