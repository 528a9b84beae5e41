"""What wins: round odds from gear, the match solved on the economy, the enemy's cash, and the call for a team.

Everything here sees a team as its mean player. docs/strategy.md explains the method.
"""
