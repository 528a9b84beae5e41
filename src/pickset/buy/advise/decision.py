"""From a question to the team's call and each player's baskets.

The planner lists the ways to buy, and the strategy calls one. The purchase model says what players like: before, to
put their guns on the shelves, and after, to choose among the baskets that the odds cannot tell apart.
"""

from dataclasses import dataclass, replace

import numpy as np
import torch

from pickset.buy.advise.plans import INSTRUCTIONS, Plan, Planner
from pickset.buy.catalogue import PRIMARY
from pickset.buy.model import search
from pickset.buy.model.encoder import State
from pickset.buy.model.features import Hidden
from pickset.buy.model.outcomes import carry_logits
from pickset.buy.model.store import Model
from pickset.buy.question.posed import Question
from pickset.buy.strategy import gear
from pickset.buy.strategy.beliefs import believe
from pickset.buy.strategy.calls import CALLS, FULL_BUY, full_price
from pickset.buy.strategy.choice import NO_PLAN, Choice, choose, name_plans
from pickset.buy.strategy.position import Buys, Position
from pickset.buy.strategy.store import Strategy, load_strategy
from pickset.errors import PicksetError

_AS_GOOD = 0.15  # a basket is as good as the best if it beats it by this share of the fits
_TRIFLE = 60  # firepower, less than any item adds
_CONSIDERED = 12


@dataclass(frozen=True, kw_only=True)
class Decision:
    question: Question
    strategy: Strategy
    belief: Position  # (1, worlds)
    choice: Choice
    call: int
    planner: Planner
    plans: dict[int, Plan]  # by call
    choices: list[np.ndarray]  # for each player, the choices from the shelf that carry out the call, likeliest first
    probability: list[np.ndarray]
    state: State
    gates: torch.Tensor | None


def decide(question: Question, model: Model, givers: np.ndarray, call: str | None = None) -> Decision:
    """Only `givers` (P,) buy guns for others. With `call`, that one is carried out, whatever its odds."""
    strategy, players = load_strategy(question.catalogue), np.arange(len(question.team))
    hidden = replace(Hidden.nothing(len(players)), clock=np.full(len(players), not question.knows_round))
    state, gates = model.network.eval().encode(model.observer(question.rounds).batch(players, hidden))
    likes = carry_logits(model.network, state)
    if not likes.any():  # a paper model forecasts no loadout, so everyone likes what is popular
        likes = likes + np.log(strategy.fitted.popularity / (1 - strategy.fitted.popularity))

    planner, belief = Planner(question, strategy.fitted.odds, likes, givers), believe(strategy, question.played)[-1:]
    listed = [planner.plan(instruction) for instruction in INSTRUCTIONS]
    choice = choose(strategy, belief, *_as_buys(strategy, belief, planner, listed))
    if planner.cash.max() - planner.cash.mean() > full_price(question.catalogue):
        choice = replace(choice, call=choice.best)  # what teams do with such a mean says little of one this uneven
    by_call = {called: listed[plan] for called, plan in enumerate(choice.plan[0].tolist()) if plan != NO_PLAN}
    called = int(choice.call[0]) if call is None else _named(call, by_call)

    plan = by_call[called]
    choices = [_as_good(planner, plan, place, likes[place]) for place in players.tolist()]
    who = np.repeat(players, list(map(len, choices)))
    baskets = (
        np.vstack([shelf.baskets[rows] for shelf, rows in zip(planner.shelves, choices, strict=True)])
        + plan.shared[who]
    )
    wallets = question.wallets("guns" if givers.all() else "none")[who]
    paths = model.network.decode(state[who], None if gates is None else gates[:, who], wallets, search.follow(baskets))
    log_prob, whole = paths.log_prob.double().numpy(), (paths.basket == baskets).all(1)
    orders = [np.argsort(-log_prob[who == place], kind="stable") for place in players]
    choices = [rows[order] for rows, order in zip(choices, orders, strict=True)]
    return Decision(
        question=question,
        strategy=strategy,
        belief=belief,
        choice=choice,
        call=called,
        planner=planner,
        plans=by_call | {called: replace(plan, choice=np.array([rows[0] for rows in choices]))},
        choices=choices,
        probability=[(np.exp(log_prob) * whole)[who == place][order] for place, order in enumerate(orders)],
        state=state,
        gates=gates,
    )


def _as_buys(strategy: Strategy, belief: Position, planner: Planner, listed: list[Plan]) -> tuple[Buys, np.ndarray]:
    """The plans as team means (1, plans), and the call that each carries out."""
    spent, carried, features = (np.array(parts)[None] for parts in zip(*map(planner.totals, listed), strict=True))
    value = gear.gear_value(carried, strategy.catalogue.prices).mean(2)
    buys = Buys(spent=spent.mean(2, dtype=np.float32), gear=value, features=gear.team_features(features.mean(2)))
    calls = name_plans(strategy, belief, buys, np.mean([buyer.spent for buyer in planner.question.team]).item())
    # A full buy holds cash back only if all have a gun and armour, and it costs no kit, no sniper's AWP and no rifle.
    ready = (features[0, ..., gear.ARMED] * features[0, ..., gear.ARMOURED] > 0.5).all(1)
    needed = [gear.KIT, *[gear.AWP] * any(buyer.role == "awp" for buyer in planner.question.team)]
    ready &= (buys.features[0][:, needed] >= buys.features[0, -1, needed]).all(1)  # if going all in can get them
    gained = carried[0] > [buyer.held for buyer in planner.question.team]
    ready &= ~gained[..., PRIMARY & (gear.GUN_CLASS < gear.RIFLE)].any((1, 2))
    for place, instruction in enumerate(INSTRUCTIONS[:-1]):
        # An instruction to hold cash back counts only if it gives the buy that it is meant for.
        if calls[0, place] != instruction.call or (instruction.call == FULL_BUY and not ready[place]):
            calls[0, place] = NO_PLAN
    return buys, calls


def _as_good(planner: Planner, plan: Plan, place: int, likes: np.ndarray) -> np.ndarray:
    """The choices that fit the plan and that the odds cannot tell from the planned one; at most the best liked."""
    shelf, planned = planner.shelves[place], plan.choice[place]
    fits = (shelf.receives == shelf.receives[planned]) & (shelf.cost <= plan.budget[place])
    fits &= (shelf.features >= shelf.features[planned])[:, gear.PRIMARIES].all(
        1
    )  # liking is no reason for a lesser gun
    rows = np.flatnonzero(fits & planner.open_to(place, rifles=plan.rifles))
    merit = shelf.merit(planner.odds, slice(None), rows)
    rows = rows[(merit >= merit[:, rows == planned] - _TRIFLE).mean(0) >= _AS_GOOD]
    return rows[np.argsort(-(shelf.baskets[rows] @ likes), kind="stable")[:_CONSIDERED]]


def _named(call: str, possible: dict[int, Plan]) -> int:
    names = {CALLS[called]: called for called in possible}
    if call.strip().lower() not in names:
        raise PicksetError(f"This team cannot call {call[:40]!r}. It can call: {', '.join(names)}.")
    return names[call.strip().lower()]
