"""Advice for one player."""

from pickset.buy.advise.player import Advice, Basket, advise

__all__ = ["Advice", "Basket", "advise"]
