"""gym-super-mario-bros's info, made from the kernel's reports: as plain values for each game, or as arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pickset.mario.game.classic import COMPONENTS, INFO
from pickset.mario.levels import LEVELS, LOST_LEVELS, WHOLE_GAME

_REPORTED = tuple(name for name, _ in INFO)
_STATUS = np.array(["small", "tall", "fireball"], object)
_WORLD_LABELS = np.array([str(world) for world in range(257)], object)


def _about(level: str) -> dict[str, Any]:
    """The info that stays the same through an episode."""
    game, world, stage, task = "lost_levels" if level in LOST_LEVELS else "smb1", None, None, level
    if level in (*LEVELS, *LOST_LEVELS):
        world, stage = map(int, level.split("-")[-2:])
        task = f"SuperMarioBros{'2' * (level in LOST_LEVELS)}-{world}-{stage}-v0"
    return {
        "game": game,
        "game_family": game,
        "rom_mode": "vanilla",
        "single_stage": level != WHOLE_GAME,
        "task_id": "SuperMarioBros-v0" if level == WHOLE_GAME else task,
        "target_world": world,
        "target_stage": stage,
        "timeout": False,
    }


class Facts:
    """The levels that an environment has played, which its reports name by number."""

    def __init__(self) -> None:
        self.names: list[str] = []
        self._numbers: dict[str, int] = {}
        self._about: list[dict[str, Any]] = []
        self._columns: dict[str, np.ndarray] = {}  # the same, by key and then by level
        self._masks: dict[str, np.ndarray] = {}

    def numbers(self, names: Sequence[str]) -> np.ndarray:
        for name in names:
            if self._numbers.setdefault(name, len(self.names)) == len(self.names):
                self.names.append(name)
                self._about.append(_about(name))
                self._columns = {}
        return np.array([self._numbers[name] for name in names])

    def plain(self, report: np.ndarray) -> list[dict[str, Any]]:
        infos = []
        for *values, enemies, components, level in report.tolist():
            info = dict(zip(_REPORTED, values, strict=True), **self._about[level])
            info["enemy_types"] = tuple(enemies.tolist())
            info["reward_components"] = dict(zip(COMPONENTS, components.tolist(), strict=True))
            info["status"], info["world_label"] = _STATUS[info["powerup_level"]], str(info["world"])
            infos.append(info)
        return infos

    def batched(self, report: np.ndarray, everyone: np.ndarray) -> dict[str, Any]:
        """As Gymnasium's vector environments give it: an array for each key, and a mask under `_key`."""
        if not self._columns:
            for key, value in self._about[0].items():
                kind = bool if isinstance(value, bool) else object
                self._columns[key] = np.array([about[key] for about in self._about], kind)
        info: dict[str, Any] = {name: report[name] for name in (*_REPORTED, "enemy_types")}
        levels = report["name"].copy()
        info |= {key: column[levels] for key, column in self._columns.items()}
        info["status"], info["world_label"] = _STATUS[info["powerup_level"]], _WORLD_LABELS[info["world"]]
        info["reward_components"] = dict(zip(COMPONENTS, report["components"].T, strict=True))
        info["reward_components"] |= {f"_{name}": everyone for name in COMPONENTS}
        self._masks = self._masks or {f"_{key}": everyone for key in info}
        return info | self._masks
