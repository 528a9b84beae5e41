"""Each player's round: what they bought, what the model expected, and what players would call it."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from pickset.buy.catalogue import GRENADE, PRIMARY, Overrides, to_counts, to_names
from pickset.buy.game.kinds import BUY_KINDS, buy_kind
from pickset.buy.game.schedule import is_pistol_round
from pickset.buy.game.spelling import parse_items
from pickset.buy.model.store import Model
from pickset.buy.predict import predict
from pickset.buy.table.rounds import to_rounds


@dataclass(frozen=True)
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
    spent: int | None
    carried: list[str] | None  # after buying, with gifts received
    kind: str | None  # one of `economy.BUY_KINDS`, by what the player ended up with
    expected: list[str] | None
    typicality: float | None  # the mean F1 of `bought` against the model's baskets, from 0 to 1
    at_stake: int | None  # the price of the items that are in only one of `bought` and `expected`
    won: bool | None

    @property
    def primary(self) -> str | None:
        return next(iter(to_names(to_counts(self.carried or ()) * PRIMARY)), None)

    @property
    def grenades(self) -> int:
        return int(to_counts(self.carried or ())[GRENADE].sum())


def read_purchases(table: pl.DataFrame, model: Model, overrides: Overrides | None) -> list[Purchase]:
    """One for each row of one match's table."""
    rounds = to_rounds(table, overrides)
    forecasts = predict(table, model, details=True, overrides=overrides).iter_rows(named=True)
    forecast_of = {(row["round"], row["player"]): row for row in forecasts}
    names = dict(table.drop_nulls("name").select("player", "name").iter_rows())
    purchases = []
    for at, row in enumerate(table.iter_rows(named=True)):
        shop, forecast = rounds.catalogues[rounds.shop[at]], forecast_of.get((row["round"], row["player"]))
        held, bought, carried = rounds.held[at], rounds.bought[at], rounds.carried[at]
        expected = to_counts(parse_items(forecast["predicted"])) if forecast else None
        known, shown = bool(rounds.known[at]), bool(rounds.carried_known[at])
        kind = buy_kind(shop, bool(is_pistol_round(row["round"], shop.rules)), held, (carried - held).clip(0))
        purchases.append(
            Purchase(
                round=row["round"],
                team=row["team"],
                side=row["side"],
                player=row["player"],
                name=names.get(row["player"], row["player"]),
                money=row["money"],
                had=to_names(held, held=True),
                bought=to_names(bought) if known else None,
                spent=None if np.isnan(rounds.spent[at]) else int(rounds.spent[at]),
                carried=to_names(carried, held=True) if shown else None,
                kind=BUY_KINDS[kind] if shown else None,
                expected=None if expected is None else to_names(expected),
                typicality=forecast["typicality"] if forecast else None,
                at_stake=int(np.abs(bought - expected) @ shop.prices) if known and expected is not None else None,
                won=None if row["won"] is None else bool(row["won"]),
            )
        )
    return purchases
