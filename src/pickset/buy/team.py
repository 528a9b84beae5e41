"""Advice for a whole team: one call, a basket for each player, and who buys a gun for whom."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from pickset.buy.advise.answers import Basket, Called, Gift
from pickset.buy.advise.decision import decide
from pickset.buy.advise.player import check_ids
from pickset.buy.advise.report import Report
from pickset.buy.model.store import Model, load_model
from pickset.buy.question import Match, Player
from pickset.buy.question.posed import pose
from pickset.compute import threads


@dataclass(frozen=True, kw_only=True)
class TeamAdvice(Called):
    players: list[Basket]  # in the team's order; a giver's basket holds the gift and pays for it
    gifts: list[Gift]


@torch.no_grad()
@threads.limited(1)
def advise_team(
    side: str,
    team: Sequence[Player],
    *,
    enemies: Sequence[Player] = (),
    match: Match | None = None,
    explain: bool = True,
    model: Model | Path | str | None = None,
    call: str | None = None,
) -> TeamAdvice:
    """One call for up to five players, and a legal basket for each. The other arguments are as in `advise`."""
    model, match = load_model(model), match or Match()
    check_ids(model, team, match)
    decision = decide(pose(side, team, enemies, match), model, givers=np.ones(len(team), bool), call=call)
    report = Report(decision, explain=explain)
    baskets = [report.basket(place) for place in range(len(team))]
    return TeamAdvice(**report.called(), players=baskets, gifts=decision.plans[decision.call].gifts)
