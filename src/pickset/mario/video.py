"""One episode as a GIF or an MP4, with the pad drawn under the screen."""

import functools
import itertools
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from pickset.errors import PicksetError, import_extra
from pickset.mario.agents.live import LiveGame
from pickset.nes import ppu
from pickset.nes.layout import DOWN, LEFT, RIGHT, UP, A, B
from pickset.runs.outputs import writing

_PATIENCE = 150  # actions without getting further, after which a video ends
_LONGEST_GIF = 5400  # frames, all of which Pillow holds in memory
_STRIP = 32
_BLACK, _RELEASED, _PRESSED, _WHITE = (tuple(ppu.COLOURS[index].tolist()) for index in (0x0F, 0x00, 0x28, 0x20))
_CROSS = {LEFT: (0, 1), RIGHT: (2, 1), UP: (1, 0), DOWN: (1, 2)}
_ROUND = {B: ("B", 48), A: ("A", 72)}


@dataclass(frozen=True)
class Video:
    path: Path
    level: str
    outcome: str  # `stuck` if the video was cut short
    reward: float
    x: int


def play(
    folder: Path | str | None = None,
    level: str | None = None,
    *,
    out: Path | str,
    actions: str = "test",
    offer: int = 64,
    seed: int = 0,
    agent: str | None = None,
    look_ahead: bool = False,
    force: bool = False,
    rom: Path | str | None = None,
    device: str = "cpu",
) -> Video:
    """Record the episode that `seed` draws, however it ends, at game speed. `out` ends in .gif or .mp4."""
    out = Path(out)
    write = {".gif": _write_gif, ".mp4": _write_mp4}.get(out.suffix.lower())
    if write is None:
        raise PicksetError(f"Cannot write {out.name}. Give a name that ends in .gif or .mp4.")
    if write is _write_mp4:
        import_extra("imageio_ffmpeg", "video")
    who: dict[str, Any] = {"agent": agent, "look_ahead": look_ahead, "rom": rom, "device": device}
    game = LiveGame(folder, level, actions=actions, offer=offer, seed=seed, **who)
    with writing(out, "mario play", force=force) as scratch:
        write(scratch, _pictures(game, look_ahead))
    return Video(out, game.level, "stuck" if game.outcome == "playing" else game.outcome, game.reward, game.x)


def _pictures(game: LiveGame, look_ahead: bool) -> Iterator[np.ndarray]:
    """Thirty a second."""
    choices = game.choices()
    caption = f"{len(choices)} actions, {sum(choice.unseen for choice in choices)} never trained on"
    caption += "\nlooking ahead" * look_ahead
    best, best_at = 0.0, 0
    while game.steps - best_at < _PATIENCE and (presses := game.step()):
        if game.reward > best:
            best, best_at = game.reward, game.steps
        for press in presses:
            yield from [np.concatenate([press.screen, _pad(press.buttons, caption)])] * (press.frames // 2)


@functools.lru_cache(64)
def _pad(buttons: int, caption: str) -> np.ndarray:
    strip = Image.new("RGB", (ppu.WIDTH, _STRIP), _BLACK)
    draw, font = ImageDraw.Draw(strip), ImageFont.load_default(10)
    for button, (column, row) in _CROSS.items():
        left, top = 10 + 9 * column, 3 + 9 * row
        draw.rectangle((left, top, left + 7, top + 7), _PRESSED if buttons & button else _RELEASED)
    for button, (letter, left) in _ROUND.items():
        draw.ellipse((left, 7, left + 18, 25), _PRESSED if buttons & button else _RELEASED)
        draw.text((left + 10, 16), letter, _BLACK, font, "mm")
    draw.text((ppu.WIDTH - 6, 16), caption, _WHITE, font, "rm", align="right")
    return np.asarray(strip)


def _write_gif(path: Path, pictures: Iterator[np.ndarray]) -> None:
    palette = Image.new("P", (1, 1))
    palette.putpalette(ppu.COLOURS.tobytes())
    frames = (Image.fromarray(p).quantize(palette=palette, dither=Image.Dither.NONE) for p in pictures)
    first, *rest = itertools.islice(frames, _LONGEST_GIF + 1)
    if len(rest) == _LONGEST_GIF:
        raise PicksetError("This episode lasts over three minutes, which is too long for a GIF. Write an .mp4 file.")
    durations = [(30, 30, 40)[index % 3] for index in range(len(rest))]  # a GIF counts in hundredths of a second
    first.save(path, save_all=True, append_images=rest, duration=[*durations, 1500], loop=0, optimize=False)


def _write_mp4(path: Path, pictures: Iterator[np.ndarray]) -> None:
    ffmpeg = import_extra("imageio_ffmpeg", "video")
    enlarge = ["-vf", "scale=iw*2:ih*2:flags=neighbor"]
    size = (ppu.WIDTH, ppu.HEIGHT + _STRIP)
    with closing(ffmpeg.write_frames(str(path), size, fps=30, quality=7, output_params=enlarge)) as writer:
        writer.send(None)
        for picture in pictures:
            writer.send(picture)
