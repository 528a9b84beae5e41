"""Action descriptions learned from what each action is seen to do, for agents that are never told the buttons."""

import numpy as np

from pickset.compute.kernels import kernel
from pickset.errors import PicksetError
from pickset.mario.env import MarioVectorEnv
from pickset.mario.game import actions, ram
from pickset.mario.game.life import begin, new_games, press
from pickset.nes.console import run_frame
from pickset.nes.layout import RIGHT, A, B
from pickset.rl.autoencoder import learn_codes

_SITUATIONS, _REPEATS, _MEASURES = 48, 3, 4


@kernel
def _watch(codes: np.ndarray, game: np.void, situations: np.ndarray, buttons: np.ndarray, effects: np.ndarray) -> None:
    """Play each action a few times from each situation, and note how Mario moves after every press."""
    for action in range(len(buttons)):
        for situation in range(len(situations)):
            begin(game, situations[situation])
            memory = game["console"]
            for count in range(effects.shape[2]):
                x, y = ram.x_of(memory, 0), ram.y_of(memory, 0)
                press(codes[situation], game, buttons[action, count % buttons.shape[1]], 2, 0.0)
                effect = effects[action, situation, count]
                effect[0], effect[1] = ram.x_of(memory, 0) - x, ram.y_of(memory, 0) - y
                effect[2], effect[3] = ram.signed(memory, ram.SPEED_X), ram.signed(memory, ram.SPEED_Y)


def learn_descriptions(env: MarioVectorEnv, snapshots: np.ndarray, seed: int) -> np.ndarray:
    """A row for each action. The autoencoder is fitted on training actions; the others only pass through it."""
    if env.split["presses"] != 2:
        raise PicksetError("Learned descriptions are for two-press actions. Leave presses at 2.")
    random = np.random.default_rng(seed)
    situations = random.permutation(snapshots)[:_SITUATIONS]
    codes = np.array([env.frame_code(state) for state in situations])
    # Snapshots are all on the ground, so half of them are put into a run or a jump.
    for code, state in zip(codes[::2], situations[::2], strict=True):
        held = int(random.choice([RIGHT | B, RIGHT | A, RIGHT | A | B]))
        for _ in range(random.integers(2, 12)):
            run_frame(code, state, held)
    buttons, _ = actions.describe(np.arange(actions.KINDS**2), 2)
    effects = np.zeros((len(buttons), len(situations), _REPEATS * 2, _MEASURES), np.float32)
    _watch(codes, new_games(1, random)[0], situations, buttons, effects)
    return learn_codes(effects.reshape(len(buttons), -1), actions.members(env.split, actions.TRAIN), seed=seed)
