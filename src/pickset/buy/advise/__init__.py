"""Advice for one player. `pickset.buy.team` gives the same for a whole team."""

from pickset.buy.advise.answers import Basket, Enemy, Gift, Option
from pickset.buy.advise.player import Advice, advise

__all__ = ["Advice", "Basket", "Enemy", "Gift", "Option", "advise"]
