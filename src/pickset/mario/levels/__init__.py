"""Where Mario plays: the real levels, the Lost Levels, level files and generated levels."""

from pickset.mario.levels.files import read_level, write_level
from pickset.mario.levels.generator import generate
from pickset.mario.levels.level import Level
from pickset.mario.levels.names import WHOLE_GAME, cartridge_for, level_start, parse_levels
from pickset.mario.levels.picture import draw_level
from pickset.mario.levels.real import LEVELS, LOST_LEVELS

__all__ = [
    "LEVELS",
    "LOST_LEVELS",
    "WHOLE_GAME",
    "Level",
    "cartridge_for",
    "draw_level",
    "generate",
    "level_start",
    "parse_levels",
    "read_level",
    "write_level",
]
