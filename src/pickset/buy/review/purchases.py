"""Each player's round: what they bought, for whom, what the model expected, and what players would call it."""

from dataclasses import dataclass

import numpy as np

from pickset.buy.catalogue import GRENADE, PRIMARY, to_counts, to_names
from pickset.buy.facts.drops import Drop
from pickset.buy.facts.loadouts import spare_guns
from pickset.buy.game.kinds import BUY_KINDS, buy_kind
from pickset.buy.game.schedule import is_pistol_round
from pickset.buy.model.store import Model
from pickset.buy.predict import forecast
from pickset.buy.table.rounds import Rounds, to_rounds


@dataclass(frozen=True, kw_only=True)
class Purchase:
    """None is unknown throughout."""

    round: int
    team: str
    side: str
    player: str
    name: str
    money: int | None
    had: list[str]
    bought: list[str] | None
    gave: list[tuple[str, str]]  # each gun in `bought` that went to a team-mate, and their name
    got: list[tuple[str, str]]
    spent: int | None
    carried: list[str] | None  # after buying, with gifts received
    kind: str | None  # one of `kinds.BUY_KINDS`, by what the player ended up with
    expected: list[str] | None
    expected_gifts: list[tuple[str, str]]  # as `gave`, for the guns in `expected` that could only be for a team-mate
    typicality: float | None  # the mean F1 of `bought` against the model's baskets, from 0 to 1
    at_stake: int | None  # the price of the items that are in only one of `bought` and `expected`
    won: bool | None

    @property
    def primary(self) -> str | None:
        return next(iter(to_names(to_counts(self.carried or ()) * PRIMARY)), None)

    @property
    def grenades(self) -> int:
        return int(to_counts(self.carried or ())[GRENADE].sum())


def read_purchases(rounds: Rounds, drops: list[Drop], model: Model) -> list[Purchase]:
    """One for each row of one match's table."""
    table, asked = rounds.table, np.flatnonzero(rounds.has_money)
    as_recorded = to_rounds(table, rounds.overrides)  # so that the model expects what `predict` says
    forecasts = dict(zip(asked.tolist(), forecast(model, as_recorded, asked, judge=True), strict=True))
    known_as = dict(table.drop_nulls("name").select("player", "name").iter_rows())
    names = [known_as.get(player, player) for player in table["player"]]
    purchases = []
    for at, row in enumerate(table.iter_rows(named=True)):
        shop, held, bought, carried = (
            rounds.catalogues[rounds.shop[at]],
            rounds.held[at],
            rounds.bought[at],
            rounds.carried[at],
        )
        known, shown, asked_of = bool(rounds.known[at]), bool(rounds.carried_known[at]), at in forecasts
        expected = forecasts[at]["predicted"] if asked_of else np.zeros_like(bought)
        (spare,) = spare_guns(held[None], expected[None], np.array(shop.prices))
        kind = buy_kind(shop, bool(is_pistol_round(row["round"], shop.rules)), held, (carried - held).clip(0))
        purchases.append(
            Purchase(
                round=row["round"],
                team=row["team"],
                side=row["side"],
                player=row["player"],
                name=names[at],
                money=row["money"],
                had=to_names(held, held=True),
                bought=to_names(bought) if known else None,
                gave=[(drop.item, names[drop.receiver]) for drop in drops if drop.giver == at],
                got=[(drop.item, names[drop.giver]) for drop in drops if drop.receiver == at],
                spent=None if np.isnan(rounds.spent[at]) else int(rounds.spent[at]),
                carried=to_names(carried, held=True) if shown else None,
                kind=BUY_KINDS[kind] if shown else None,
                expected=to_names(expected) if asked_of else None,
                expected_gifts=[(gun, "a team-mate") for gun in to_names(spare)],
                typicality=float(forecasts[at]["typicality"]) if known and asked_of else None,
                at_stake=int(np.abs(bought - expected) @ shop.prices) if known and asked_of else None,
                won=None if row["won"] is None else bool(row["won"]),
            )
        )
    return purchases
