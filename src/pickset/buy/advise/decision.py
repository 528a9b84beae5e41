"""From a question to the team's call: the planner lists the ways to buy, and the strategy weighs them."""

from dataclasses import dataclass, replace

import numpy as np

from pickset.buy.advise.liking import Liking
from pickset.buy.advise.plans import INSTRUCTIONS, Plan, Planner
from pickset.buy.catalogue import GRENADE, KEVLAR, PRIMARY, SUIT, T
from pickset.buy.model.store import Model
from pickset.buy.question.posed import Question
from pickset.buy.question.possible import Buyer
from pickset.buy.strategy import gear
from pickset.buy.strategy.beliefs import believe
from pickset.buy.strategy.calls import CALLS, FULL_BUY, full_price
from pickset.buy.strategy.choice import NO_PLAN, Choice, choose, name_plans
from pickset.buy.strategy.position import Buys, Position
from pickset.buy.strategy.store import Strategy, load_strategy
from pickset.errors import PicksetError

_LESSER_PRIMARIES = PRIMARY & (gear.GUN_CLASS < gear.RIFLE)
_ENOUGH_GRENADES = 3


@dataclass(frozen=True, kw_only=True)
class Decision:
    question: Question
    strategy: Strategy
    belief: Position  # (1, worlds)
    liking: Liking
    planner: Planner
    choice: Choice
    call: int
    plans: dict[int, Plan]  # by call
    ranked: list[tuple[np.ndarray, np.ndarray]]  # as `Liking.rank` gives for the call's plan


def decide(question: Question, model: Model, givers: np.ndarray, call: str | None = None) -> Decision:
    """Only `givers` (P,) buy guns for others. With `call`, that one is carried out, whatever its odds."""
    strategy = load_strategy(question.catalogue)
    belief, liking = believe(strategy, question.played)[-1:], Liking(model, question, strategy.fitted.popularity)
    planner = Planner(question, strategy.fitted.odds, liking.items, givers)
    listed = [planner.plan(instruction) for instruction in INSTRUCTIONS]
    choice = _choose(strategy, belief, planner, listed)
    plans = {called: listed[plan] for called, plan in enumerate(choice.plan[0].tolist()) if plan != NO_PLAN}
    called = int(choice.call[0]) if call is None else _named(call, plans)
    ranked = liking.rank(planner, plans[called])
    plans[called] = replace(plans[called], choice=np.array([rows[0] for rows, _ in ranked]))
    return Decision(
        question=question,
        strategy=strategy,
        belief=belief,
        liking=liking,
        planner=planner,
        choice=choice,
        call=called,
        plans=plans,
        ranked=ranked,
    )


def _choose(strategy: Strategy, belief: Position, planner: Planner, listed: list[Plan]) -> Choice:
    """The strategy sees a team as its mean player, so plans that only look right on average are ruled out here."""
    team, unit = planner.question.team, full_price(strategy.catalogue)
    spent, carried, features = map(np.array, zip(*map(planner.totals, listed), strict=True))  # (plans, P, ...)
    buys = Buys(
        spent=spent.mean(1, dtype=np.float32)[None],
        gear=gear.gear_value(carried, strategy.catalogue.prices).mean(1)[None],
        features=gear.team_features(features.mean(1))[None],
    )
    calls = name_plans(strategy, belief, buys, sum(buyer.spent for buyer in team) / len(team))

    complete = _is_complete(team, carried, buys.features[0], planner.question.side)
    # A player who can pay for this round and the next is not saving for anything.
    uneven = planner.cash.max() - planner.cash.mean() > unit
    can_hold_back = not (uneven and planner.cash.max() > 2 * unit)
    for place, instruction in enumerate(INSTRUCTIONS[:-1]):
        sound = complete[place] if instruction.call == FULL_BUY else can_hold_back
        if calls[0, place] != instruction.call or not sound:
            calls[0, place] = NO_PLAN

    choice = choose(strategy, belief, buys, calls)
    # Professionals hold cash back with such a mean only when they share it.
    return replace(choice, call=np.maximum(choice.call, choice.best)) if uneven else choice


def _is_complete(team: list[Buyer], carried: np.ndarray, features: np.ndarray, side: int) -> np.ndarray:
    """(plans,): whether a plan gives up only extras, beside the last one, which goes all in."""
    grenades = carried[..., GRENADE].sum(-1).clip(max=_ENOUGH_GRENADES)
    own = np.stack(
        [carried[..., PRIMARY].any(-1), carried[..., KEVLAR], carried[..., SUIT] * (side == T), grenades], -1
    )
    shared = features[:, [gear.KIT, *[gear.AWP] * any(buyer.role == "awp" for buyer in team)]]
    lesser_gun = (carried > [buyer.held for buyer in team])[..., _LESSER_PRIMARIES].any((1, 2))
    return own[..., :2].all((1, 2)) & (own >= own[-1]).all((1, 2)) & (shared >= shared[-1]).all(1) & ~lesser_gun


def _named(call: str, possible: dict[int, Plan]) -> int:
    names = {CALLS[called]: called for called in possible}
    if call.strip().lower() not in names:
        raise PicksetError(f"This team cannot call {call[:40]!r}. It can call: {', '.join(names)}.")
    return names[call.strip().lower()]
