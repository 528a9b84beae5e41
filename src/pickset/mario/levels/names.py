"""Every way to name a level, and the cartridge and state that a name stands for."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from pickset.errors import PicksetError
from pickset.mario.game.rom import load_rom
from pickset.mario.levels.files import read_level
from pickset.mario.levels.generator import generate
from pickset.mario.levels.level import Level
from pickset.mario.levels.real import LEVELS, LOST_LEVELS, load_lost_rom, real_start
from pickset.nes.cartridge import Cartridge

WHOLE_GAME = "game"
MOST_LEVELS = 10_000
_GROUPS = {"all": LEVELS, "lost": LOST_LEVELS} | {name: (name,) for name in (*LEVELS, *LOST_LEVELS, WHOLE_GAME)}
_GENERATED = re.compile(r"generated:(\d{1,15})(?:\.\.(\d{1,15}))?(@(?:0|1|0?\.\d+|1\.0+))?", re.ASCII)


def parse_levels(text: str | Path) -> tuple[str, ...]:
    """The names in a list with commas between. A file is not read until it is played."""
    if not isinstance(text, str | Path):
        raise PicksetError(f"A level is named by text such as '1-1' or '1-1,1-2', not by {text!r:.40}.")
    names: dict[str, None] = {}
    for part in str(text).split(","):
        names |= dict.fromkeys(_expand(part.strip()))
        if len(names) > MOST_LEVELS:
            raise PicksetError(f"That is over {MOST_LEVELS:,} levels. Name fewer at a time.")
    return tuple(names)


def _expand(name: str) -> Sequence[str]:
    if name.lower() in _GROUPS:
        return _GROUPS[name.lower()]
    if match := _GENERATED.fullmatch(name.lower()):
        seeds = range(int(match[1]), int(match[2] or match[1]) + 1)[: MOST_LEVELS + 1]
        if seeds:
            return [f"generated:{seed}{match[3] or ''}" for seed in seeds]
    if name.lower().endswith(".json") or os.path.isfile(name):  # noqa: PTH113 (any text gives False)
        return [name]
    raise PicksetError(
        f"There is no level {name!r:.80}. Use 1-1 to 8-4 or all, lost-1-1 to lost-4-4 or lost, game, a level file, "
        "or generated:7, generated:0..99 or generated:7@0.5 with a difficulty from 0 to 1."
    )


def level_data(name: str) -> Level:
    """The generated level or level file of that name."""
    if name in _GROUPS:
        raise PicksetError(f"{name} is on the cartridge. Name a level file, or a generated level such as generated:7.")
    if match := _GENERATED.fullmatch(name):
        return generate(int(match[1]), float(match[3][1:]) if match[3] else None)
    return read_level(name)


def cartridge_for(names: Sequence[str], rom: Path | str | None = None) -> Cartridge:
    lost = [name in LOST_LEVELS for name in names]
    if any(lost) and not all(lost):
        raise PicksetError("The Lost Levels are on a cartridge of their own. Give them an environment of their own.")
    return load_lost_rom(rom) if any(lost) else load_rom(rom)


def level_start(cartridge: Cartridge, name: str) -> np.ndarray:
    """The console's state at the start of a level that `parse_levels` named."""
    if name in _GROUPS:
        return real_start(cartridge, LEVELS[0] if name == WHOLE_GAME else name)
    level = level_data(name)
    try:
        return level.start(cartridge)
    except PicksetError as error:
        raise PicksetError(f"{name}: {error}") from error
