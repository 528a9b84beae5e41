"""How large a match may be before its record is taken for damaged."""

MAX_ROUND = 500
MAX_TEAM = 32
