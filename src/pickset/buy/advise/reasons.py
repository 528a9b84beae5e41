"""The sentences that explain a piece of advice."""

import numpy as np

from pickset.buy.advise.answers import Gift, Option
from pickset.buy.catalogue import ITEMS, KEVLAR, NAMES, PISTOL, PRIMARY, RIFLES, T
from pickset.buy.game import schedule
from pickset.buy.question.posed import Question


def percents(*chances: float) -> list[str]:
    """Whole, unless two would look the same or one would look certain."""
    nearest_certain = min(min(chance, 1 - chance) for chance in chances)
    alike = len({round(chance, 2) for chance in chances}) < len(chances)
    decimals = 2 if max(chances) < 0.01 else 1 if alike or nearest_certain < 0.01 else 0
    return [f"{chance:.{decimals}%}" for chance in chances]


def about_call(options: list[Option], question: Question, *, last_chance: bool) -> str:
    """The first of `options`, and why it is called ahead of the second."""
    call, *others = options
    name = "Pistol round, all in" if question.pistol_round and call.call == "force" else call.call.capitalize()
    if not others:
        return f"{name}: " + ("holding back would gain nothing." if call.spent else "there is nothing worth buying.")
    other = others[0]
    match, other_match = percents(call.match_win, other.match_win)
    this_round, other_round = percents(call.round_win, other.round_win)
    odds = f"{match} to win the match against {other_match}"
    if last_chance and not call.behind:
        return f"{name}: {_why_last(question)}, and this gives the best chance to win the round, {this_round}."
    if call.behind and call.near_tie:
        usual = f"professionals call it {call.usual:.0%} of the time here"
        return f"{name}: it is a near tie with a {other.call} ({odds}), and {usual}."
    if call.behind:
        return f"{name}, as you called, though a {other.call} is better: {odds}."
    tie = " (a near tie)" * call.near_tie
    if call.spent > other.spent:
        return (
            f"{name}: compared with a {other.call}, it lifts this round from {other_round} to {this_round}, "
            f"and the match from {other_match} to {match}{tie}."
        )
    return f"{name}: the cash does more next round than in a {other.call} now, with {odds}{tie}."


def about_loadout(held: np.ndarray, carried: np.ndarray, place: int, gifts: list[Gift]) -> str:
    """What a player ends up with. Players are numbered from 1."""
    gun = (carried * (PRIMARY if carried[PRIMARY].any() else PISTOL)).argmax()
    armour = "with armour" if carried[KEVLAR] else "without armour"
    sentence = f"You {'keep your' if held[gun] else 'play the'} {ITEMS[NAMES[gun]].title}, {armour}."
    for gift in gifts:
        if gift.receiver == place:
            sentence = f"Player {gift.giver + 1} drops you the {ITEMS[gift.item].title}; you go in {armour}."
    given = [
        f"{'your' if gift.held else 'the'} {ITEMS[gift.item].title} for player {gift.receiver + 1}"
        for gift in gifts
        if gift.giver == place
    ]
    return f"{sentence} Drop {', then '.join(given)}." if given else sentence


def about_next_round(question: Question, left: int, after_loss: int | None, *, losses_known: bool) -> str:
    if after_loss is None:
        why = _why_last(question)
        return f"{why[0].upper()}{why[1:]}."
    prices = question.catalogue.prices
    short = prices[RIFLES[question.side]] + prices[KEVLAR] - after_loss
    outlook = f"${short:,} short of" if short > 0 else "enough for"
    basis = "" if losses_known else " on a low loss bonus"
    saving = f" Surviving it without a plant pays nothing, and leaves ${left:,}." if question.side == T else ""
    return f"A loss leaves you ${after_loss:,} next round{basis}, {outlook} a rifle with armour.{saving}"


def _why_last(question: Question) -> str:
    if schedule.round_in_half(question.number, question.catalogue.rules)[1] == 0:
        return "cash that you keep is lost after this round"
    return "a loss ends the match"
