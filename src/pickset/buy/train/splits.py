"""The rows that a run learns from and is checked on."""

import hashlib

import polars as pl

from pickset.buy.catalogue import Catalogue, Overrides, to_counts
from pickset.buy.table.fingerprints import KnownMatches
from pickset.buy.table.frames import item_counts
from pickset.buy.table.links import NOBODY
from pickset.buy.table.rounds import Rounds, to_rounds
from pickset.errors import PicksetError

_VALIDATION_MATCHES = 40  # more would slow every check and hardly change the choice
_FEW_MATCHES = 3
# The rules that a run's digest covers: those that a model reads.
_RULES = (
    "half_rounds",
    "overtime_half_rounds",
    "start_money",
    "max_money",
    "max_grenades",
    "max_guns_per_kind",
    "loss_bonus",
    "loss_bonus_step",
    "max_loss_count",
    "first_loss_count",
    "win_clears_losses",
    "win_undoes_last_loss",
)


def without_items(table: pl.DataFrame, items: tuple[str, ...]) -> pl.DataFrame:
    """Drop every row in which one of `items` is held, bought or carried."""
    if not items:
        return table
    seen = sum(item_counts(table[column]) for column in ("start_items", "bought", "carried")) @ to_counts(items)
    return table.filter(pl.Series(seen == 0))


def split_rounds(table: pl.DataFrame, overrides: Overrides | None) -> tuple[Rounds, Rounds | None]:
    """The `train` rows, and the `validation` rows if any of them can be scored."""
    table = table.sort("match", "round", "player")
    if not _has_training_rows(table):
        raise PicksetError(
            "The table has no row with `money` and `bought` in its train split. Fill those columns in, add matches, "
            "or write train in the `split` column."
        )
    checking = table.filter(split="validation").filter(pl.col("match").rank("dense") <= _VALIDATION_MATCHES)
    return to_rounds(table.filter(split="train"), overrides), _scorable(checking, overrides)


def can_hold_out(table: pl.DataFrame) -> bool:
    """Whether fine-tuning can spare the other splits. Among so few matches, that would drop whole line-ups."""
    return table["match"].n_unique() > _FEW_MATCHES and _has_training_rows(table)


def unseen(validation: Rounds | None, trained: KnownMatches) -> Rounds | None:
    """A match that the model has learned from, under whatever name, would favour the weights that memorised it."""
    if validation is None:
        return None
    return _scorable(validation.table.filter(trained.find(validation) == NOBODY), validation.overrides)


def _has_training_rows(table: pl.DataFrame) -> bool:
    return not table.filter(split="train").drop_nulls(["bought", "money"]).is_empty()


def _scorable(table: pl.DataFrame, overrides: Overrides | None) -> Rounds | None:
    rounds = to_rounds(table, overrides) if len(table) else None
    return rounds if rounds and rounds.scored.any() else None


def table_digest(table: pl.DataFrame) -> str:
    """No model reads the columns after `name`."""
    return hashlib.sha256(
        table.select(table.columns[: table.columns.index("name") + 1]).write_csv().encode()
    ).hexdigest()[:16]


def rounds_digest(*splits: Rounds | None) -> str:
    """What tells one run's rows and prices from another's. Stored runs hold it, so its spelling must never change."""

    def shop(catalogue: Catalogue) -> str:
        rules = ", ".join(f"{name}={getattr(catalogue.rules, name)}" for name in _RULES)
        return f"Catalogue(game={catalogue.game!r}, prices={catalogue.prices}, rules=Rules({rules}))"

    parts = (f"({table_digest(r.table)!r}, [{', '.join(map(shop, r.catalogues))}])" for r in filter(None, splits))
    return hashlib.sha256(f"[{', '.join(parts)}]".encode()).hexdigest()[:16]
