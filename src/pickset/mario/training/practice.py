"""Training-only wrappers. Evaluation never uses them: it starts at the level's start and reports Eq. 1."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium.vector import VectorWrapper

from pickset.compute.crew import shared
from pickset.compute.kernels import kernel
from pickset.mario.agents.presets import Settings
from pickset.mario.env import MarioVectorEnv
from pickset.mario.game import life, ram
from pickset.mario.game.chance import below, uniform
from pickset.mario.game.rom import load_rom
from pickset.mario.levels.level import OWN_AREA
from pickset.mario.training.maps import LevelMap
from pickset.mario.training.routes import GENERATED, Routes, distance_left, join_routes, lead_in
from pickset.mario.training.starts import BEGINNING, Starts
from pickset.nes import layout
from pickset.nes.memory import copy

_PIXEL, _FINISH = 0.01, 5.0  # rewards
_OFF_ROUTE = 200  # pixels behind his best, beyond which Mario is paid nothing until he is back
_LOST_AFTER = 8  # steps off the route, as after a maze's wrong turn. The screen never scrolls back
_PATIENCE = 70  # steps without a new best
_SNAPSHOT_EVERY, _SNAPSHOTS = 7, 6
_GAMES_PER_LEAD_IN = 4096  # at one step, since one costs as much as a step of a thousand games

_TRAIL = np.dtype(
    [
        ("snapshots", np.uint8, (_SNAPSHOTS, layout.STATE_SIZE)),  # a ring, of which `kept` are valid
        ("newest", np.int64),
        ("kept", np.int64),
        ("since_snapshot", np.int64),
        ("random", np.uint64),
        ("level", np.int64),  # the number of its map, or GENERATED
        ("start", np.int64),  # the number of the start on that map that this episode began from, if it did
        ("end", np.int64),  # the x in a generated level beyond which he has jumped over its flagpole or axe
        ("outcome", np.int64),  # of the last step, as training sees it
        ("left", np.int64),  # distance from the finish when last paid; -1 before that
        ("best", np.int64),
        ("idle", np.int64),
        ("astray", np.int64),  # steps since he was last seen on the route
    ],
    align=True,
)


@kernel
def _pay(game: np.void, trail: np.void, routes: Routes) -> float:
    left = distance_left(game, trail["level"], routes)
    if trail["left"] < 0:
        trail["left"] = trail["best"] = left
    trail["idle"] += 1
    trail["since_snapshot"] += 1
    if left < 0:
        return 0.0
    trail["astray"] = trail["astray"] + 1 if left > trail["best"] + _OFF_ROUTE else 0
    if trail["astray"]:
        return 0.0
    gain, trail["left"] = min(trail["left"] - left, 64), left
    if left < trail["best"]:
        trail["best"], trail["idle"] = left, 0
        if trail["since_snapshot"] >= _SNAPSHOT_EVERY and game["outcome"] == life.PLAYING:
            trail["newest"], trail["kept"] = (trail["newest"] + 1) % _SNAPSHOTS, min(trail["kept"] + 1, _SNAPSHOTS)
            trail["since_snapshot"] = 0
            copy(trail["snapshots"][trail["newest"]], game["console"])
    return gain * _PIXEL


@shared
def _coach(
    index: int,
    thread: int,
    played: np.ndarray,
    trails: np.ndarray,
    routes: Routes,
    death: float,
    retry: float,
    rewards: np.ndarray,
) -> None:
    """Pay a game and judge it. One that has ended keeps snapshots only if it is to go on from the newest."""
    game, trail = played[index], trails[index]
    if trail["outcome"] != life.PLAYING:
        trail["left"], trail["idle"], trail["astray"], trail["since_snapshot"] = -1, 0, 0, 0
    outcome, rewards[index] = game["outcome"], 0.0
    if trail["level"] == GENERATED and game["console"][ram.AREA_NUMBER] != OWN_AREA:
        outcome = life.FINISHED  # what lies beyond its exit pipe is part of a real level
    else:
        rewards[index] = _pay(game, trail, routes)
    # Beyond the goal lies endless floor, and running along it would earn more than finishing.
    overshot = trail["level"] == GENERATED and game["x"] > trail["end"]
    if outcome == life.PLAYING and (overshot or trail["astray"] >= _LOST_AFTER):
        outcome = life.LEFT_LEVEL
    if outcome == life.FINISHED:
        rewards[index] += _FINISH
    elif outcome in (life.DIED, life.LEFT_LEVEL):
        rewards[index] = -death
    elif outcome == life.PLAYING and trail["idle"] > _PATIENCE:
        outcome = life.CUT
        rewards[index] -= max(death - 1, 0)  # or else a dear death would make waiting for ever the best plan
    trail["outcome"] = outcome
    if outcome != life.PLAYING:
        again = outcome != life.FINISHED and trail["kept"] > 0 and uniform(trail) < retry
        back = below(trail, trail["kept"]) if again else trail["kept"]
        trail["newest"], trail["kept"] = (trail["newest"] - back) % _SNAPSHOTS, trail["kept"] - back


class Practice(VectorWrapper):
    """Rewards progress along the route, cuts stalls short, and starts episodes where there is most to learn: most
    often shortly before the last failure. `maps` are of the environment's levels, and `steps` were played before."""

    env: MarioVectorEnv

    def __init__(
        self,
        env: MarioVectorEnv,
        maps: Sequence[LevelMap],
        settings: Settings,
        rom: Path | str | None = None,
        steps: int = 0,
    ) -> None:
        super().__init__(env)
        self._routes, self._steps = join_routes(maps), steps
        self._settings, self._trails = settings, np.zeros(env.num_envs, _TRAIL)
        self._generated = np.arange(env.num_envs) < round(settings.generated_share * env.num_envs)
        self._starts = Starts(load_rom(rom), env.level_starts, maps, settings.hardness)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict]:
        trails = self._trails
        self._starts.random = random = np.random.default_rng(seed)
        trails["random"], trails["kept"], trails["outcome"] = random.integers(2**63, size=len(trails)), 0, life.CUT
        self._choose_starts(np.arange(self.num_envs))
        first = self.env.reset(seed=seed, options=options)
        self._coach(np.empty(self.num_envs))
        return first

    def step(self, actions: np.ndarray) -> tuple[Any, np.ndarray, np.ndarray, np.ndarray, dict]:
        observation, rewards, terminated, truncated, info = self.env.step(actions)
        self._coach(rewards)
        self._steps += self.num_envs
        outcomes = self._trails["outcome"]
        ended, finished, lost = outcomes != life.PLAYING, outcomes == life.FINISHED, outcomes == life.LEFT_LEVEL
        if ended.any():
            self.env.cut(ended)
            stuck = [game for game in np.flatnonzero(ended & ~self._generated).tolist() if self._note_end(game)]
            led = self._lead_in(stuck) if self._settings.lead_in and self._care == 1 else []
            self._choose_starts(np.setdiff1d(np.flatnonzero(ended), led))
        return observation, rewards, terminated | finished | lost, truncated | (outcomes == life.CUT), info

    @property
    def _care(self) -> float:
        """It rises from 0 to 1 over the daring steps."""
        daring = self._settings.daring_steps
        return self._steps / daring if self._steps < daring else 1.0

    def _coach(self, rewards: np.ndarray) -> None:
        death, retry = 1 + (self._settings.death - 1) * self._care, self._settings.retry
        self.env.crew.run(_coach, self.num_envs, self.env.peek(), self._trails, self._routes, death, retry, rewards)

    def _note_end(self, game: int) -> bool:
        """Returns whether the episode was stuck at its start."""
        trail = self._trails[game]
        return self._starts.note(trail["level"], trail["start"], trail["outcome"] != life.FINISHED, trail["best"])

    def _choose_starts(self, games: np.ndarray) -> None:
        trails = self._trails
        again, afresh = games[trails["kept"][games] > 0], games[trails["kept"][games] == 0]
        self.env.start_from(again, trails["snapshots"][again, trails["newest"][again]])
        trails["start"][again] = BEGINNING
        if len(generated := afresh[self._generated[afresh]]):
            trails["level"][generated] = GENERATED
            states, trails["end"][generated] = self._starts.generated(len(generated))
            self.env.start_from(generated, states)
        if len(mapped := afresh[~self._generated[afresh]]):
            trails["level"][mapped], trails["start"][mapped] = drawn = self._starts.mapped(len(mapped))
            self.env.start_from(mapped, np.stack(list(map(self._starts.state, *drawn, strict=True))))

    def _lead_in(self, stuck: list[int]) -> list[int]:
        """Start some of these games a little way on from where they last began, and return which."""
        random = self._starts.random
        led = [game for game in random.permutation(stuck).tolist() if random.random() < self._settings.retry]
        del led[1 + self.num_envs // _GAMES_PER_LEAD_IN :]
        for game in led:
            trail = self._trails[game]
            trail["kept"], level, start = 0, trail["level"], self._starts.state(trail["level"], trail["start"])
            self.env.start_from(np.array([game]), lead_in(self.env, start, level, self._routes, random)[None])
        return led


class GrowingClock(VectorWrapper):
    """The paper's curriculum: episodes are cut after 50 ticks of the game's clock, and 50 more every 250 episodes."""

    env: MarioVectorEnv

    def __init__(self, env: MarioVectorEnv, episodes: int = 0) -> None:
        super().__init__(env)
        self.episodes = episodes
        self._began = np.zeros(env.num_envs, np.int64)

    def step(self, actions: np.ndarray) -> tuple[Any, np.ndarray, np.ndarray, np.ndarray, dict]:
        played = self.env.peek()
        self._began = np.where(played["outcome"] == life.PLAYING, np.maximum(self._began, played["clock"]), 0)
        observation, rewards, terminated, truncated, info = self.env.step(actions)
        cut = self.env.cut(self._began - played["clock"] >= 50 * (1 + self.episodes // 250))
        self.episodes += int(np.count_nonzero(played["outcome"]))
        return observation, rewards, terminated, truncated | cut, info
