"""What a network is shown about a player who is about to buy."""

from dataclasses import dataclass, fields

import numpy as np

from pickset.buy.catalogue import GRENADE, INDEX, KEVLAR, KIND, KINDS, PISTOL, PRIMARY, RIFLES, SUIT
from pickset.buy.model import habits
from pickset.buy.table.links import NOBODY
from pickset.buy.table.rounds import Rounds

_CASH_KNOTS = np.array([0, 800, 1400, 1900, 2400, 2900, 3400, 3900, 4400, 4900, 5400, 6200, 7200, 9000, 12000, 16000])
_TEAM_KNOTS = np.array([0, 1500, 2200, 2800, 3300, 3800, 4300, 5000, 6000, 8000, 12000])
_CHEAP_RIFLE = np.array([INDEX["galilar"], INDEX["famas"]])
_SMG = np.array([INDEX["mac10"], INDEX["mp9"]])
_AWP, _DEFUSER = INDEX["awp"], INDEX["defuser"]
_BY_KIND = (KIND[:, None] == np.arange(len(KINDS))).astype(np.float32)


@dataclass(frozen=True)
class Hidden:
    """For each row of a batch, what the network is not told. Training hides parts at random, so that one model
    serves a playing client, an observer and a bare question."""

    mates: np.ndarray
    enemies: np.ndarray
    history: np.ndarray
    profile: np.ndarray
    losses: np.ndarray
    clock: np.ndarray  # the round number and the score

    @staticmethod
    def nothing(rows: int) -> Hidden:
        return Hidden(**{field.name: np.zeros(rows, bool) for field in fields(Hidden)})


@dataclass(frozen=True)
class Batch:
    """The paper's state. Players are the buyer, four team-mates and five enemies."""

    side: np.ndarray  # (B,)
    present: np.ndarray  # (B, 10)
    cash: np.ndarray  # (B, 10), in thousands
    held: np.ndarray  # (B, 10, items)
    past_carried: np.ndarray  # (B, memory, items)
    past_weight: np.ndarray  # (B, memory): each earlier round's share of the points
    facts: Facts | None


@dataclass(frozen=True)
class Facts:
    """What the `default` preset sees besides."""

    situation: np.ndarray  # (B, features)
    players: np.ndarray  # (B, 10, features)
    items: np.ndarray  # (B, items, features)
    past: np.ndarray  # (B, memory, features): how each earlier round compares with this one
    past_present: np.ndarray  # (B, memory)
    past_bought: np.ndarray  # (B, memory, items)


def ramps(values: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """A number as one ramp from 0 to 1 for each pair of knots, which lets a small network place sharp thresholds."""
    knots = knots.astype(np.float32)
    return ((values[..., None].astype(np.float32) - knots[:-1]) / np.diff(knots)).clip(0, 1)


def _stack(*columns: np.ndarray) -> np.ndarray:
    """Columns (B,) and blocks (B, K) side by side, with unknown values as 0."""
    blocks = [column.reshape(len(column), -1) for column in columns]
    stacked = np.concatenate(blocks, axis=1, dtype=np.float32, casting="unsafe")
    return np.where(np.isnan(stacked), np.float32(0), stacked)


class Observer:
    """Makes batches from one table. `profiles` holds each row's tallies from other matches; None leaves out `Facts`."""

    def __init__(self, rounds: Rounds, memory: int, profiles: habits.RowTallies | None) -> None:
        self.rounds, self.memory, self.profiles = rounds, memory, profiles
        self.money = np.nan_to_num(rounds.money).clip(max=16000)
        if profiles is not None:
            self.prices = np.array([catalogue.prices for catalogue in rounds.catalogues], np.float32)[rounds.shop]
            self.tallies = habits.match_tallies(rounds)
            self.armed = ((rounds.held > 0) & PRIMARY).any(1)
            self.wealth, self.gear = self._cash_and_gear()
            self.recent = self._recent()
            step, first = rounds.rule(lambda r: r.loss_bonus_step), rounds.rule(lambda r: r.loss_bonus)
            self.loss_bonus = first + step * rounds.losses[:, 0]
            self.half = rounds.rule(lambda rules: rules.half_rounds)

    def batch(self, rows: np.ndarray, hidden: Hidden | None = None) -> Batch:
        rounds, hidden = self.rounds, hidden or Hidden.nothing(len(rows))
        mates = np.where(hidden.mates[:, None], NOBODY, rounds.mates[rows])
        players = np.column_stack([rows, mates, np.where(hidden.enemies[:, None], NOBODY, rounds.enemies[rows])])
        present = (players != NOBODY) & rounds.has_money[players]
        past = np.where(hidden.history[:, None], NOBODY, rounds.past[rows, : self.memory])

        # Pistol rounds say nothing about a player's choice of weapons.
        counted = (past != NOBODY) & rounds.carried_known[past] & (rounds.before[past] > 0)
        points = np.nan_to_num(rounds.points[past]).clip(0) * counted
        points = np.where(points.any(1, keepdims=True), points, counted)
        return Batch(
            side=rounds.side[rows],
            present=present,
            cash=self.money[players] * present / 1000,
            held=(rounds.held[players] * present[..., None]).astype(np.float32),
            past_carried=(rounds.carried[past] * (past != NOBODY)[..., None]).astype(np.float32),
            past_weight=(points / points.sum(1, keepdims=True).clip(1e-6)).astype(np.float32),
            facts=None if self.profiles is None else self._facts(rows, players, present, past, hidden),
        )

    def _cash_and_gear(self) -> tuple[np.ndarray, np.ndarray]:
        """Each row's cash plus the worth of gun and armour, and what anyone can see of it before buying."""
        held, side, prices, money = self.rounds.held > 0, self.rounds.side, self.prices, self.money
        everyone = np.arange(len(money))
        gun = (held * PRIMARY * prices).max(1)
        armour = np.maximum(held[:, KEVLAR] * prices[:, KEVLAR], held[:, SUIT] * prices[:, SUIT])
        rifle = prices[everyone, RIFLES[side]]
        spare = money - (gun < 1700) * rifle - (prices[:, SUIT] - armour)
        wealth = money + np.minimum(gun, rifle) + armour
        return wealth, _stack(
            money / 4000,
            np.minimum(money, 5000) / 2500,
            np.minimum(wealth, 8000) / 4000,
            gun / 3000,
            self.armed,
            gun > 2500,
            held[:, _AWP],
            (held * PISTOL * prices).max(1) / 700,
            held[:, [KEVLAR, SUIT, _DEFUSER]],
            self.rounds.held[:, GRENADE].sum(1) / 4,
            ramps(spare, np.array([-2500, -1200, -400, 300, 1200, 2700, 4200, 7000])),
        )

    def _recent(self) -> np.ndarray:
        """What each row's player did in the round before, and in the match so far."""
        rounds = self.rounds
        last = rounds.past[:, 0]
        follows = (last != NOBODY) & (rounds.number[last] == rounds.number - 1) & (rounds.before > 0)
        left = (rounds.money - rounds.spent)[last]
        income = rounds.money - left
        latest = _stack(
            ~np.isnan(income),
            ramps(income, np.array([1400, 1900, 2400, 2900, 3400, 4500])),
            ramps(rounds.spent[last], np.array([0, 1000, 3000, 6000])),
            ramps(left, np.array([0, 500, 2000])),
            rounds.carried[last][:, PRIMARY].any(1),
            rounds.carried[last, _AWP] > 0,
            2 * rounds.won[last] - 1,
            rounds.points[last].clip(0, 8) / 4,
        )
        both_sides = self.tallies.sum(1, dtype=np.float32)
        rates = both_sides[..., :-1] / (both_sides[..., -1:] + 1)
        return _stack(latest * follows[:, None], 2 * rates[:, :2, _AWP], rates[:, 0, PRIMARY].sum(1))

    def _facts(
        self, rows: np.ndarray, players: np.ndarray, present: np.ndarray, past: np.ndarray, hidden: Hidden
    ) -> Facts:
        assert self.profiles is not None
        rounds, side = self.rounds, self.rounds.side[rows]
        recalled = (present & ~hidden.history[:, None])[..., None]
        profiled = (present & ~hidden.profile[:, None])[..., None]
        careers = self.profiles.of(players[:, :5], side[:, None]) * profiled[:, :5, None]
        awp = self.profiles.carried(players, side[:, None], _AWP)
        richer = ((self.money[players] - self.money[rows, None]) / 2000).clip(-2, 2)
        described = np.concatenate(
            [
                np.concatenate([self.gear[players], richer[..., None]], axis=2) * present[..., None],
                self.recent[players] * recalled,
                2 * awp[..., None] * profiled,
            ],
            axis=2,
        )

        mates = players[:, 1:5]
        tallies = np.stack(
            [
                self.tallies[rows, side] * recalled[:, :1],
                habits.from_other_side(self.tallies[rows, 1 - side]) * recalled[:, :1],
                (self.tallies[mates, side[:, None]] * recalled[:, 1:5, None]).sum(1, dtype=np.float32),
                careers[:, 0],
                careers[:, 1:].sum(1),
            ],
            axis=1,
            dtype=np.float32,
        )
        liked = habits.habit_facts(tallies)  # (B, sources, 4, items)
        evidence = np.log1p(tallies[..., :2, -1]) / 3
        held = rounds.held[players[:, :5]] * present[:, :5, None]
        about = np.stack([held[:, 0], held[:, 1:].sum(1) / 2, self.prices[rows] / 3000], axis=1, dtype=np.float32)
        items = np.concatenate([liked.reshape(len(rows), -1, liked.shape[-1]), about], axis=1).transpose(0, 2, 1)

        situation = _stack(
            2 * side - 1,
            described[:, 0],
            self._buying_power(rows),
            self._match_state(rows, hidden),
            self._teams(players, present, described),
            evidence,
            liked[:, :, 0] @ _BY_KIND * np.array([2, 2, 2, 1, 1, 2, 0.3, 1]),
            rounds.held[rows][:, GRENADE],
        )
        remembered = past != NOBODY
        return Facts(
            situation=situation,
            players=described,
            items=np.ascontiguousarray(items),
            past=self._likeness(rows, past),
            past_present=remembered,
            past_bought=(rounds.bought[past] * remembered[..., None]).astype(np.float32),
        )

    def _buying_power(self, rows: np.ndarray) -> np.ndarray:
        """Cash, and how it compares with the usual purchases at today's prices."""
        money, side, prices = self.money[rows], self.rounds.side[rows], self.prices[rows]
        guns = np.take_along_axis(prices, np.column_stack([RIFLES[side], _CHEAP_RIFLE[side], _SMG[side]]), axis=1)
        guns = np.column_stack([guns, prices[:, _AWP]])
        armour = np.where(self.rounds.held[rows, KEVLAR, None], 0, prices[:, [KEVLAR, SUIT]])
        spare = money[:, None, None] - guns[:, :, None] - armour[:, None]
        return _stack(
            ramps(money, _CASH_KNOTS),
            ramps(self.wealth[rows], _TEAM_KNOTS),
            ramps(spare, np.array([-50, 0, 600])),
        )

    def _match_state(self, rows: np.ndarray, hidden: Hidden) -> np.ndarray:
        rounds = self.rounds
        losses, score = rounds.losses[rows], rounds.score[rows]
        to_win = rounds.winning_score[rows, None] - score
        if_saved = self.money[rows] + self.loss_bonus[rows]
        economy = _stack(
            losses[:, :1] == np.arange(5),
            (losses[:, 1] - 1.5) / 4,
            ramps(if_saved, np.array([3000, 4000, 4700, 5400, 6200, 7500])),
        )
        clock = _stack(
            np.ones(len(rows)),
            rounds.before[rows, None] == np.arange(4),
            rounds.after[rows, None] == np.arange(3),
            rounds.overtime[rows],
            rounds.number[rows] > self.half[rows],
            to_win[..., None] == np.arange(1, 4),
            (score[:, 0] - score[:, 1]).clip(-10, 10) / 8,
        )
        return _stack(economy * ~hidden.losses[:, None], clock * ~hidden.clock[:, None])

    def _teams(self, players: np.ndarray, present: np.ndarray, described: np.ndarray) -> np.ndarray:
        """A team buys or saves as one, so its wealth counts for as much as the player's own."""
        wealth = np.where(present, self.wealth[players].clip(max=10000), 0)
        mates, enemies = present[:, 1:5].sum(1), present[:, 5:].sum(1)
        mean = wealth[:, :5].sum(1) / (mates + 1)
        team = _stack(
            np.ones(len(players)),
            ramps(mean, _TEAM_KNOTS),
            np.sort(wealth[:, 1:5], axis=1) / 4000,
            self.money[players[:, 1:5]].clip(max=8000) * present[:, 1:5] / 4000,
            described[:, 1:5].sum(1) / mates.clip(1)[:, None],
        )
        enemy = _stack(
            np.ones(len(players)),
            ramps(wealth[:, 5:].sum(1) / enemies.clip(1), np.array([0, 2500, 3500, 4500, 7000])),
            (self.armed[players] & present)[:, 5:].sum(1) / enemies.clip(1),
        )
        return _stack(team * (mates > 0)[:, None], enemy * (enemies > 0)[:, None])

    def _likeness(self, rows: np.ndarray, past: np.ndarray) -> np.ndarray:
        rounds, now = self.rounds, rows[:, None]
        armed, vest = self.armed, rounds.held[:, KEVLAR]
        richer = (self.money[past] - self.money[now]) / 2000
        likeness = np.stack(
            [
                rounds.side[past] == rounds.side[now],
                np.log((rounds.number[now] - rounds.number[past]).clip(1)) / 2,
                richer.clip(-2, 2),
                np.exp(-2 * np.abs(richer)),
                np.exp(-np.abs(self.wealth[past] - self.wealth[now]) / 2000),
                armed[past] == armed[now],
                vest[past] == vest[now],
                rounds.known[past],
                rounds.carried_known[past],
                rounds.before[past] == 0,
                np.nan_to_num(rounds.spent[past]).clip(max=6000) / 3000,
                np.nan_to_num(rounds.money[past] - rounds.spent[past]).clip(0, 1500) / 1000,
                np.nan_to_num(rounds.points[past]).clip(0, 8) / 4,
            ],
            axis=2,
            dtype=np.float32,
        )
        return likeness * (past != NOBODY)[..., None]
