"""The sentences that explain a piece of advice."""

import numpy as np

from pickset.buy.catalogue import ITEMS, KEVLAR, NAMES, PRIMARY, RIFLES, Catalogue
from pickset.buy.game.kinds import ECO, FULL, PISTOL_ROUND

_NOTICEABLE = 1.25
_MOST_FACTS = 3
_FACTS = {
    "mates": "Your team-mates' cash and gear make",
    "enemies": "The enemy's cash and gear make",
    "history": "The earlier rounds of this match make",
    "profile": "Habits from other matches make",
    "losses": "The loss bonus makes",
    "clock": "The round number and the score make",
}


def _rifle_and_armour(catalogue: Catalogue, side: int, *, vest: bool = False) -> int:
    return catalogue.prices[RIFLES[side]] + (0 if vest else catalogue.prices[KEVLAR])


def about_kind(
    catalogue: Catalogue, kind: int, side: int, money: int, held: np.ndarray, gained: np.ndarray, drop: float
) -> str:
    """`drop` is the chance that a team-mate hands a gun to a player who buys this."""
    if kind == PISTOL_ROUND:
        return f"Pistol round: ${money:,} buys armour, or else a pistol or utility."
    name = {FULL: "Full buy", ECO: "Eco"}.get(kind, "Force buy")
    if held[PRIMARY].any() and not gained[PRIMARY].any():
        return f"{name}: you keep your {ITEMS[NAMES[(held * PRIMARY).argmax()]].title}."
    if kind == FULL:
        return f"{name}: you go in with the {ITEMS[NAMES[(gained * PRIMARY).argmax()]].title} and armour."
    if drop > 0.5:
        return f"{name}, unless a team-mate drops you a gun, as happens after {drop:.0%} of such buys."
    needed = _rifle_and_armour(catalogue, side, vest=held[KEVLAR] > 0)
    if money < needed:
        return f"{name}: you are ${needed - money:,} short of a rifle with armour."
    return f"{name}: a rifle with armour would leave ${money - needed:,} for utility and later rounds."


def about_next_round(catalogue: Catalogue, side: int, cash: int | None, *, losses_known: bool) -> str:
    if cash is None:
        return "This is the last round of the half, so cash that you keep is lost."
    short = _rifle_and_armour(catalogue, side) - cash
    outlook = f"${short:,} short of" if short > 0 else "enough for"
    basis = "" if losses_known else " on the lowest loss bonus"
    return f"A loss leaves you at least ${cash:,} next round{basis}, {outlook} a rifle with armour."


def about_facts(ratios: dict[str, float]) -> list[str]:
    """`ratios` says how many times likelier the model finds the basket with each fact than with that fact hidden."""
    strength = {fact: max(ratio, 1 / max(ratio, 1e-9)) for fact, ratio in ratios.items()}
    strongest = sorted(strength, key=strength.__getitem__, reverse=True)[:_MOST_FACTS]
    return [
        f"{_FACTS[fact]} this {'over 10' if strength[fact] > 10 else f'{strength[fact]:.1f}'} times "
        f"{'more' if ratios[fact] > 1 else 'less'} likely."
        for fact in strongest
        if strength[fact] >= _NOTICEABLE
    ]
