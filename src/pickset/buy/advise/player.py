"""Advice for one player: the team's call, and the baskets that carry it out."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from pickset.buy.advise.answers import Basket, Called, Gift
from pickset.buy.advise.decision import decide
from pickset.buy.advise.report import Report
from pickset.buy.model.store import Model, load_model
from pickset.buy.question import Match, Player
from pickset.buy.question.posed import pose
from pickset.compute import threads
from pickset.runs.numbers import whole

MAX_TOP = 20


@dataclass(frozen=True, kw_only=True)
class Advice(Called):
    advice: list[Basket]  # the odds cannot tell them apart, so the one that players like best is first
    gifts: list[Gift]  # a gun that a team-mate is to drop; the player has place 0
    kinds: dict[str, float]  # how often players in this situation make each kind of buy


@torch.no_grad()
@threads.limited(1)
def advise(
    side: str,
    player: Player,
    *,
    mates: Sequence[Player] = (),
    enemies: Sequence[Player] = (),
    match: Match | None = None,
    top: int = 3,
    explain: bool = True,
    model: Model | Path | str | None = None,
    call: str | None = None,
) -> Advice:
    """The call for the player's team, and up to `top` baskets for the player's own use. `advise_team` plans for all.

    Team-mates who are not named are taken to be like those who are, and drop no gun.
    With `explain` off, a basket's reasons leave out the next round. `call` overrules the odds.
    """
    top, model, match = whole("top", top, 1, MAX_TOP), load_model(model), match or Match()
    check_ids(model, [player, *mates], match)
    question = pose(side, [player, *mates], enemies, match)
    decision = decide(question, model, givers=np.arange(len(question.team)) > 0, call=call)
    report = Report(decision, explain=explain)
    return Advice(
        **report.called(),
        advice=[report.basket(0, rank) for rank in range(min(top, len(decision.ranked[0][0])))],
        gifts=[gift for gift in decision.plans[decision.call].gifts if gift.receiver == 0],
        kinds=decision.liking.kinds(),
    )


def check_ids(model: Model, players: Sequence[Player], match: Match) -> None:
    """Without a history to find it in, an id can only be meant for the model."""
    for player in players:
        if player.id and match.history is None:
            model.check_player(player.id)
