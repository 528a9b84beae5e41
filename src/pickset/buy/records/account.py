"""The short account that ends an import: what came in, what was left out, and why."""

from collections import Counter
from dataclasses import dataclass, field

import polars as pl


def printable(text: str) -> str:
    """A file's name, safe to show: control characters and undecodable bytes become `?`."""
    return "".join(character if character.isprintable() else "?" for character in text)


@dataclass
class Account:
    """Counts for a whole import. `failed` says why a file could not be read, and `incomplete` what a match lacks."""

    matches: int = 0
    rounds: int = 0
    rows: int = 0
    known_baskets: int = 0
    known_share: float = 0.0
    left_out: Counter[str] = field(default_factory=Counter)
    odd_prices: Counter[str] = field(default_factory=Counter)
    failed: dict[str, str] = field(default_factory=dict)
    incomplete: dict[str, str] = field(default_factory=dict)
    unknown_cash: int = 0

    def add_notes(self, other: Account) -> None:
        self.left_out.update(other.left_out)
        self.odd_prices.update(other.odd_prices)
        self.failed |= other.failed

    def count(self, table: pl.DataFrame) -> None:
        self.matches, self.rounds = table["match"].n_unique(), table.n_unique(["match", "round"])
        self.rows, self.known_baskets = table.height, table["bought"].count()
        self.unknown_cash = table["money"].null_count()
        self.known_share = self.known_baskets / self.rows

    def failures(self) -> list[str]:
        return [f"{name}: {cause}" for name, cause in self.failed.items()]

    def __str__(self) -> str:
        lines = [
            f"Matches: {self.matches:,}. Rounds: {self.rounds:,}. "
            f"Known baskets: {self.known_baskets:,} of {self.rows:,} ({self.known_share:.1%})."
        ]
        if self.known_baskets < self.rows:
            lines.append("A basket is unknown where no single set of items accounts for the money spent.")
        if self.unknown_cash:
            lines.append(f"Cash is unknown in {self.unknown_cash:,} of {self.rows:,} rows.")
        lines += _section(
            "Not whole matches:", [f"{printable(match)}: {lack}" for match, lack in self.incomplete.items()]
        )
        lines += _section("Left out:", [f"{what}: {count:,}" for what, count in self.left_out.most_common()])
        odd = [f"{what} ({count:,} times)" for what, count in self.odd_prices.most_common()]
        return "\n".join(lines + _section("Prices paid that disagree with the catalogue:", odd))


def _section(title: str, entries: list[str], most: int = 20) -> list[str]:
    more = [f"and {len(entries) - most:,} more, which --json lists"] * (len(entries) > most)
    return [title, *(f"  {entry}" for entry in entries[:most] + more)] if entries else []
