"""The open games. This runs in Mario's worker process."""

import base64
import io
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from PIL import Image

from pickset.errors import PicksetError
from pickset.mario.agents.live import LiveGame
from pickset.mario.levels import LEVELS, LOST_LEVELS, WHOLE_GAME, parse_levels
from pickset.mario.levels.files import decode_level
from pickset.web.mario import Change, LevelFile, Opening
from pickset.web.mario_runs import run_folder

MAX_GAMES = 8  # a page that is closed may not get to say so; the game idle longest makes way
_games: dict[str, LiveGame] = {}


def open_game(opening: Opening, runs: Path, rom: Path | None) -> dict[str, Any]:
    folder = None if opening.run is None else run_folder(runs, opening.run)
    options: dict[str, Any] = {"actions": opening.actions, "seed": opening.seed, "look_ahead": opening.look_ahead}
    with _named(opening.level) as level:
        game = LiveGame(folder, level, rom=rom, **options)
    _games[name := secrets.token_hex(8)] = game
    if len(_games) > MAX_GAMES:
        del _games[next(iter(_games))]
    return _state(game) | {"game": name, "screen": _picture(game.screen()), "hint": _hint(game)}


def step(name: str) -> dict[str, Any]:
    game = _game(name)
    presses = [vars(press) | {"screen": _picture(press.screen)} for press in game.step()]
    return _state(game) | {"presses": presses, "futures": game.futures().tolist()}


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


@contextmanager
def _named(level: str | LevelFile) -> Iterator[str]:
    """The level's name for the environment. A page sends a file's text, and may name no file on this machine."""
    if isinstance(level, str):
        if level not in (*LEVELS, *LOST_LEVELS, WHOLE_GAME) and not re.fullmatch(r"generated:[0-9]{1,15}", level):
            raise PicksetError(f"There is no level {level[:80]!r}. Choose one from the list, with a seed from 0 up.")
        yield level
        return
    decode_level(content := level.text.encode(), level.name)  # so that a message has the user's name for it
    with TemporaryDirectory() as folder:
        (path := Path(folder, "level.json")).write_bytes(content)
        yield str(path)


def _hint(game: LiveGame) -> str | None:
    """A warning, if the agent is likely to fail."""
    settings, known = game.mario.settings, game.mario.known_completion(game.level)
    if known is not None and known < 0.5:
        return f"In validation, this agent alone finished {known:.0%} of its tries at {game.level}."
    if not settings.generated_share and game.level not in parse_levels(settings.level):
        return "This agent trained on other levels only, and will probably fail here."
    return None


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
