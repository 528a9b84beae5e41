"""The open games. This runs in Mario's worker process."""

import base64
import io
import secrets
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from pickset.errors import PicksetError
from pickset.mario.agents.live import LiveGame
from pickset.web.mario import Change, Opening
from pickset.web.mario_runs import run_folder

MAX_GAMES = 8  # a page that is closed may not get to say so; the game idle longest makes way
_games: dict[str, LiveGame] = {}


def open_game(opening: Opening, runs: Path, rom: Path | None) -> dict[str, Any]:
    folder = None if opening.run is None else run_folder(runs, opening.run)
    game = LiveGame(folder, opening.level, actions=opening.actions, seed=opening.seed, rom=rom)
    _games[name := secrets.token_hex(8)] = game
    if len(_games) > MAX_GAMES:
        del _games[next(iter(_games))]
    return _state(game) | {"game": name, "screen": _picture(game.screen())}


def step(name: str) -> dict[str, Any]:
    game = _game(name)
    presses = [{"buttons": p.buttons, "frames": p.frames, "screen": _picture(p.screen)} for p in game.step()]
    return _state(game) | {"presses": presses}


def change_offer(name: str, change: Change) -> dict[str, Any]:
    game = _game(name)
    for slot in change.give:
        game.allow(slot, True)
    if change.unseen:
        game.hand_unseen(change.unseen)
    for slot in change.take:
        game.allow(slot, False)
    return _state(game)


def close_game(name: str) -> None:
    _games.pop(name, None)


def _game(name: str) -> LiveGame:
    if name not in _games:
        raise PicksetError(f"This game was closed: only the latest {MAX_GAMES} are kept. Restart it.")
    _games[name] = _games.pop(name)
    return _games[name]


def _state(game: LiveGame) -> dict[str, Any]:
    return {"outcome": game.outcome, "x": game.x, "steps": game.steps, "reward": game.reward, "choices": game.choices()}


def _picture(screen: np.ndarray) -> str:
    content = io.BytesIO()
    Image.fromarray(screen).save(content, "PNG", compress_level=1)
    return f"data:image/png;base64,{base64.b64encode(content.getvalue()).decode()}"
