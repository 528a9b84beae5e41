"""gym-super-mario-bros's info, made from the kernel's reports: as plain values for each game, or as arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pickset.mario.game.classic import COMPONENTS, FLAGS, GROUPED_REPORT, NUMBERS, TOTALS
from pickset.mario.levels import LEVELS, LOST_LEVELS, WHOLE_GAME

_REPORTED = (*NUMBERS, *TOTALS, *FLAGS)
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


_CHANGING = (*_REPORTED, "enemy_types", "reward_components", "status", "world_label")
_LASTING = tuple(_about(WHOLE_GAME))
_MASKS = tuple(f"_{key}" for key in (*_CHANGING, *_LASTING))


class Facts:
    """The levels that an environment is playing, which its reports name by number."""

    def __init__(self) -> None:
        self.names: list[str] = []
        self._numbers: dict[str, int] = {}
        self._blanks: list[dict[str, Any]] = []  # each level's info, with room for what changes
        self._table = np.zeros(0, object)  # (level, key) for the keys that last
        self._batch: tuple[bytes, dict[str, Any]] = (b"", {})  # the same for the batch's levels when last asked

    def numbers(self, names: Sequence[str]) -> np.ndarray:
        for name in names:
            if self._numbers.setdefault(name, len(self.names)) == len(self.names):
                self.names.append(name)
                self._blanks.append(dict.fromkeys(_CHANGING) | _about(name))
        return np.array([self._numbers[name] for name in names])

    def plain(self, report: np.ndarray) -> list[dict[str, Any]]:
        infos, grouped = [], report.view(GROUPED_REPORT)
        columns = (
            grouped[name].tolist() for name in ("numbers", "totals", "flags", "enemy_types", "components", "name")
        )
        for numbers, totals, flags, enemies, components, level in zip(*columns, strict=True):
            info = self._blanks[level].copy()
            info.update(zip(_REPORTED, numbers + totals + flags, strict=True))
            info["enemy_types"] = tuple(enemies)
            info["reward_components"] = dict(zip(COMPONENTS, components, strict=True))
            info["status"], info["world_label"] = _STATUS[info["powerup_level"]], _WORLD_LABELS[info["world"]]
            infos.append(info)
        return infos

    def batched(self, report: np.ndarray, everyone: np.ndarray) -> dict[str, Any]:
        """As Gymnasium's vector environments give it: an array for each key, and a mask under `_key`."""
        grouped, levels = report.view(GROUPED_REPORT), report["name"]
        if self._batch[0] != (key := levels.tobytes()):
            self._batch = key, self._blank_batch(levels, everyone)
        info = self._batch[1].copy()
        info.update(zip(_REPORTED, (*grouped["numbers"].T, *grouped["totals"].T, *grouped["flags"].T), strict=True))
        info["status"], info["world_label"] = _STATUS[info["powerup_level"]], _WORLD_LABELS[info["world"]]
        info["enemy_types"], parts = grouped["enemy_types"], zip(COMPONENTS, grouped["components"].T, strict=True)
        info["reward_components"] = dict(parts, **info["reward_components"])
        return info

    def _blank_batch(self, levels: np.ndarray, everyone: np.ndarray) -> dict[str, Any]:
        if len(self._table) != len(self._blanks):
            self._table = np.array([[blank[key] for key in _LASTING] for blank in self._blanks], object)
        info = (
            self._blanks[0] | dict.fromkeys(_MASKS, everyone) | dict(zip(_LASTING, self._table[levels].T, strict=True))
        )
        info["single_stage"], info["timeout"] = info["single_stage"].astype(bool), info["timeout"].astype(bool)
        info["reward_components"] = {f"_{name}": everyone for name in COMPONENTS}
        return info
