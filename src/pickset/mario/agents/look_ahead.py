"""Try futures on snapshots before each move, with only the actions on offer, and follow the best.

A future is the agent playing on with some noise in its choices. It is worth the progress that it makes, plus the
agent's value of where it ends. The first has no noise, and while it goes well the others are not needed: the agent
knows its mazes better than their worths do. Without an agent the choices are all noise, as a control.
Shapes: G games that need a plan, F futures of each, B = G x F, K actions on offer.
"""

from typing import NamedTuple

import numpy as np
import torch

from pickset.compute.kernels import kernel
from pickset.errors import PicksetError
from pickset.mario.agents.store import MarioAgent
from pickset.mario.env import MarioVectorEnv, batch
from pickset.mario.game import life, ram
from pickset.nes.memory import copy
from pickset.rl.agent import Observation, Player

FUTURES, DEPTH, PLAN_EVERY = 32, 24, 4  # the last two in steps
_KEPT = 4  # futures that begin with the rest of the last plan, so that a good one is never lost
_TEMPERATURES = np.geomspace(0.03, 0.5, FUTURES, dtype=np.float32)  # of the noise, in units of value
_TEMPERATURES[[0, _KEPT]] = 0
_FRESH_NOISE = 0.3  # chance at each step; noise that lasts makes whole jumps and retreats
_LEAP = 32  # pixels: more than Mario moves in a step
_HEADWAY = 48  # pixels that a future must gain to go well
_PIXEL, _FINISH, _DEATH, _DISCOUNT = 0.01, 10.0, -10.0, 0.985


@kernel
def _fork(games: np.ndarray, which: np.ndarray, futures: np.ndarray) -> None:
    for index in range(len(futures)):
        game = games[which[index]]
        life.begin(futures[index], game["console"])
        copy(futures[index]["earlier"], game["earlier"])
        futures[index]["console"][ram.WHOLE_GAME] = 0  # so that a death or a flag ends it


@kernel
def _advance(
    rules: tuple[np.ndarray, int, int],
    futures: np.ndarray,
    buttons: np.ndarray,
    states: np.ndarray,
    rewards: np.ndarray,
    places: np.ndarray,
) -> None:
    codes, frames_per_press, reading = rules
    for index in range(len(futures)):
        future, rewards[index] = futures[index], 0.0
        if future["outcome"] == life.PLAYING:
            copy(future["earlier"], future["console"])
            for held in buttons[index]:
                rewards[index] += _PIXEL * life.press(codes[index], future, held, frames_per_press, 0.0)
            if future["outcome"] != life.PLAYING:
                rewards[index] = _FINISH if future["outcome"] == life.FINISHED else _DEATH
            elif states.shape[1]:
                batch.read(reading, future, states[index])
        places[index, 0], places[index, 1] = future["x"], ram.y_of(future["console"], 0)


class _Futures(NamedTuple):
    slots: np.ndarray  # G x F x DEPTH
    paths: np.ndarray  # G x F x DEPTH x 2
    worth: np.ndarray  # G x F
    goes_well: np.ndarray  # G x F


class LookAhead:
    """A policy for the games of `env`, which it reads but never steps. With `for_show`, it tries every future."""

    def __init__(self, env: MarioVectorEnv, mario: MarioAgent | None, seed: int = 0, for_show: bool = False) -> None:
        if mario and mario.settings.observation == "pixels":
            raise PicksetError("Looking ahead needs an agent that reads the game's memory, and this one sees pixels.")
        self._env, self._mario, self._random = env, mario, np.random.default_rng(seed)
        self._for_show = for_show
        self._player = mario and Player(mario.agent, env.num_envs)
        self._plans, self._played = np.zeros((env.num_envs, DEPTH), np.int64), np.zeros(env.num_envs, np.int64)
        self._offers, self._x = np.zeros_like(env.ids), np.zeros(env.num_envs, np.int64)
        self.paths = np.zeros((0, FUTURES, DEPTH, 2), np.int64)  # the last futures tried, as Mario's x and y
        self.chosen = np.zeros(0, np.int64)  # which of them each game follows

    def act(self, observation: Observation, starting: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        offers = np.where(observation["mask"], self._env.ids, -1)
        x = self._env.peek()["x"].copy()  # it leaps at a new life or level
        upset = starting | (offers != self._offers).any(1) | (abs(x - self._x) > _LEAP)
        self._played[upset], self._offers, self._x = DEPTH, offers, x  # nothing is left of such a game's plan
        if self._player:
            self._player.values(observation, starting, wanted)  # an agent with a memory must see every step
        if len(due := np.flatnonzero(wanted & (self._played >= PLAN_EVERY))):
            self._plan(due, observation)
        slots = self._plans[np.arange(len(offers)), self._played.clip(max=DEPTH - 1)]
        self._played += 1
        if self._player:
            self._player.took(slots)
        return slots

    def _plan(self, due: np.ndarray, observation: Observation) -> None:
        if self._player and not self._for_show:
            first = self._try(due, 1, observation)
            content = first.goes_well[:, 0]
            self._follow(due[content], first.slots[content, 0])
            due = due[~content]
        if len(due):
            tried = self._try(due, FUTURES, observation)
            content = tried.goes_well[:, 0] & bool(self._player)
            self.paths, self.chosen = tried.paths, np.where(content, 0, tried.worth.argmax(1))
            self._follow(due, tried.slots[np.arange(len(due)), self.chosen])

    def _follow(self, games: np.ndarray, plans: np.ndarray) -> None:
        self._plans[games], self._played[games] = plans, 0

    @torch.inference_mode()
    def _try(self, due: np.ndarray, count: int, observation: Observation) -> _Futures:
        env, game = self._env, due.repeat(count)  # B
        futures, player = np.zeros(len(game), life.GAME), self._player_of(game)
        _fork(env.peek(), game, futures)
        seen = {"state": observation["state"][game] if player else np.zeros((len(game), 0), np.int8)}
        barred = np.where(self._offers[game] < 0, -np.inf, np.float32(0))  # B x K
        temperature = np.tile(_TEMPERATURES[:count] if player else np.ones(count), len(due))[:, None]
        kept = np.arange(len(game)) % count < _KEPT
        noise, worth, rewards = np.zeros_like(barred), np.zeros(len(game)), np.empty(len(game))
        slots, paths = np.empty((DEPTH, len(game)), np.int64), np.empty((DEPTH, len(game), 2), np.int64)
        codes = np.repeat([env.frame_code(env.peek()[each]["console"]) for each in due], count)
        rules = (codes, env.frames_per_press, env.reading)
        for depth in range(DEPTH):
            fresh = self._random.random(len(game)) < (_FRESH_NOISE if depth else 1)
            noise[fresh] = self._random.gumbel(size=(fresh.sum(), noise.shape[1]))
            values = player.score(player.encode(seen)) if player else barred
            slots[depth] = (values + temperature * noise).argmax(1)
            old = kept & (self._played[game] + depth < DEPTH)
            slots[depth, old] = self._plans[game[old], self._played[game[old]] + depth]
            if player:
                player.took(slots[depth])
            _advance(rules, futures, env.buttons[game, slots[depth]], seen["state"], rewards, paths[depth])
            worth += _DISCOUNT**depth * rewards
        if player:
            worth += _DISCOUNT**DEPTH * self._state_values(player, seen) * (futures["outcome"] == life.PLAYING)
        moved_on = (futures["outcome"] == life.PLAYING) & (futures["x"] - self._x[game] >= _HEADWAY)
        parts = slots.T, paths.swapaxes(0, 1), worth, moved_on | (futures["outcome"] == life.FINISHED)
        return _Futures(*(part.reshape(len(due), count, *part.shape[1:]) for part in parts))

    def _player_of(self, game: np.ndarray) -> Player | None:
        """A player for each future, with its game's offer and memory."""
        if not (self._mario and self._player):
            return None
        player, real = Player(self._mario.agent, len(game)), self._player
        player.table, player.offer = real.table, real.offer[game]
        player.previous[:], player.hidden[:] = real.previous[game], real.hidden[game]
        return player

    def _state_values(self, player: Player, seen: Observation) -> np.ndarray:
        assert self._mario
        features, settings = player.encode(seen), self._mario.settings
        values = player.network.state_values(features).cpu().numpy() if settings.ppo else player.score(features).max(1)
        return values / settings.reward_scale
