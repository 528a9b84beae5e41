"""What somebody who asks for advice knows."""

from pickset.buy.question.given import Match, Player

__all__ = ["Match", "Player"]
