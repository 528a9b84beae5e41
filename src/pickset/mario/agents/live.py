"""One game played an action at a time, with an offer that can be changed in mid-run. Videos and the page use it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pickset.errors import PicksetError
from pickset.mario.agents import store
from pickset.mario.agents.look_ahead import LookAhead
from pickset.mario.game import actions as action_sets
from pickset.mario.game import life, ram
from pickset.mario.levels import parse_levels
from pickset.rl.agent import Player
from pickset.runs.numbers import whole

_MIDDLE = (8, 24)  # of small Mario, from where the game says he is


@dataclass(frozen=True)
class Choice:
    slot: int
    name: str
    unseen: bool  # the agent never trained on it
    allowed: bool
    value: float | None  # None when it is not allowed


@dataclass(frozen=True)
class Press:
    buttons: int
    screen: np.ndarray  # 240 x 256 x RGB, after the press
    frames: int  # how long it was held, at 60 a second
    left: int  # the level's x at the screen's left edge


class LiveGame:
    """The agent of a run folder, the shipped `agent`, or the shipped one that suits `level`, at that level's start."""

    def __init__(
        self,
        folder: Path | str | None = None,
        level: str | None = None,
        *,
        actions: str = "test",
        offer: int = 64,
        seed: int = 0,
        agent: str | None = None,
        look_ahead: bool = False,
        rom: Path | str | None = None,
        device: str = "cpu",
    ) -> None:
        seed = whole("seed", seed)
        self.mario = mario = store.load(store.find(folder, level, agent), device=device)
        self.level, *others = parse_levels(level) if level else parse_levels(mario.settings.level)[:1]
        if others:
            raise PicksetError(f"One level is played at a time. Choose one, such as {self.level}.")
        self._env = store.make_env(mario.settings, 1, level=self.level, actions=actions, offer=offer, rom=rom)
        self._fixed = mario.settings.actions in action_sets.FIXED_SETS
        self._player, self._random = Player(mario.agent), np.random.default_rng(seed)
        self._look_ahead = LookAhead(self._env, mario, seed, for_show=True) if look_ahead else None
        self.restart(seed)

    def restart(self, seed: int | None = None) -> None:
        """Begin again with a fresh offer."""
        self._state = self._env.reset(seed=seed)[0]["state"]
        self.steps, self.reward = 0, 0.0

    @property
    def outcome(self) -> str:
        """`playing`, or how the episode ended."""
        return life.OUTCOMES[self._env.peek()["outcome"][0]]

    @property
    def x(self) -> int:
        return int(self._env.peek()["x"][0])

    def screen(self) -> np.ndarray:
        return self._env.render()[0]

    def futures(self) -> np.ndarray:
        """The paths that looking ahead last tried, the chosen one first: futures x steps x Mario's middle, as x, y."""
        if not (ahead := self._look_ahead) or not self.steps:
            return np.zeros((0, 0, 2), np.int64)
        return np.roll(ahead.paths[0], -ahead.chosen[0], axis=0) + _MIDDLE

    def choices(self) -> list[Choice]:
        """The offer, with the agent's value of each action in the present state."""
        env = self._env
        return [
            Choice(slot, action_sets.action_name(buttons), self._unseen(action), allowed, value if allowed else None)
            for slot, (action, buttons, allowed, value) in enumerate(
                zip(env.ids[0], env.buttons[0], (env.mask[0] > 0).tolist(), self._values().tolist(), strict=True)
            )
        ]

    def allow(self, slot: int, allowed: bool) -> None:
        """Take an action away, or give it back."""
        mask = self._env.mask[0]
        if not 0 <= slot < len(mask):
            raise PicksetError(f"There is no slot {slot}. The offer has slots 0 to {len(mask) - 1}.")
        if not allowed and mask.sum() == mask[slot]:
            raise PicksetError("Mario needs at least one action. Give one back before you take this one.")
        mask[slot] = allowed

    def hand_unseen(self, slots: list[int]) -> None:
        """Put into each of these slots a held-out action, one that is not on offer if there is any."""
        if self._fixed:
            raise PicksetError("This agent knows only its fixed actions. Choose one trained with the default preset.")
        env = self._env
        candidates = self._random.permutation(action_sets.KINDS ** env.buttons.shape[2])[:2000]
        unseen = np.array(list(filter(self._unseen, candidates)))
        for slot in slots:
            self.allow(slot, True)
            fresh = unseen[~np.isin(unseen, env.ids[0])]
            env.ids[0, slot] = self._random.choice(fresh if len(fresh) else unseen)
        action_sets.spell_out(env.ids[0], env.buttons[0], env.descriptions[0])

    def step(self) -> list[Press]:
        """Play the best allowed action, or the plan's next, and return its presses: none after the episode's end."""
        if self.outcome != "playing":
            return []
        env, chosen = self._env, np.array([self._values().argmax()])
        if self._look_ahead:
            chosen = self._look_ahead.act(self._observation(), np.array([self.steps == 0]), np.array([True]))
        self._player.took(chosen)
        # The environment shows only where an action ends, so a copy of the game plays it a press at a time.
        twin, presses = env.peek().copy()[0], []
        for buttons in env.buttons[0, chosen[0]]:
            life.press(env.console.frame_code, twin, buttons, env.frames_per_press, 0.0)
            screen, left = env.console.screen(twin["console"]), ram.screen_left(twin["console"])
            presses.append(Press(int(buttons), screen, env.frames_per_press, left))
        observation, reward, *_ = env.step(chosen)
        self._state = observation["state"]
        self.steps, self.reward = self.steps + 1, self.reward + float(reward[0])
        return presses

    def _observation(self) -> dict[str, np.ndarray]:
        env, learned = self._env, self.mario.learned
        described = env.descriptions if learned is None else learned[env.ids.astype(int)]
        return {"state": self._state, "actions": described, "mask": env.mask}

    def _values(self) -> np.ndarray:
        return self._player.values(self._observation(), np.array([self.steps == 0]))[0]

    def _unseen(self, action: int) -> bool:
        if self._fixed or action == action_sets.NOOP:
            return False
        return action_sets.part_of(self._env.split, action) != action_sets.split_index(self.mario.settings.actions)
