"""stable-retro on the same ROM, as the console's reference. The speed benchmark uses it too."""

import gc

import numpy as np
import stable_retro

from pickset.mario.game import ram
from pickset.mario.game.rom import load_rom, rom_path
from pickset.mario.levels import level_start
from pickset.mario.levels.real import choose_level
from pickset.nes.console import Console
from pickset.nes.layout import DOWN, LEFT, RAM_SIZE, RIGHT, SELECT, START, UP, A, B

_PAD_ORDER = np.array([B, 0, SELECT, START, UP, DOWN, LEFT, RIGHT, A])
_COMPARED = np.r_[0:0x100, 0x200:RAM_SIZE]  # all but the stack page


class Peer:
    """Only one can exist in a process at a time."""

    def __init__(self):
        gc.collect()
        self.emulator = stable_retro.RetroEmulator(str(rom_path()))
        self.data = stable_retro.data.GameData()
        self.emulator.configure_data(self.data)
        for _ in range(60):
            self.step(0)
        self._title = self.emulator.get_state()

    def step(self, buttons):
        self.emulator.set_button_mask((_PAD_ORDER & buttons != 0).astype(np.uint8), 0)
        self.emulator.step()

    def ram(self):
        blocks = self.data.memory.blocks
        return np.frombuffer(b"".join(blocks[at] for at in sorted(blocks) if at < RAM_SIZE), np.uint8)

    def __setitem__(self, address, value):
        self.data.memory.assign(int(address), "|u1", int(value))

    def start(self, level):
        self.emulator.set_state(self._title)
        choose_level(self, level)
        self.step(START)
        while (memory := self.ram())[ram.ROUTINE] != ram.IN_CONTROL or memory[ram.CLOCK + 2] != 0:
            self.step(0)


class Twins:
    """Our console and the peer, from the same RAM at the start of a level."""

    def __init__(self, peer, level):
        self.peer, self.console, self.slow_frames = peer, Console(load_rom()), 0
        peer.start(level)
        self.state = level_start(load_rom(), level).copy()
        self.state[:RAM_SIZE] = peer.ram()

    def load(self, state):
        """Give both the RAM of one of our states."""
        self.state = state.copy()
        for address in _COMPARED:
            self.peer[address] = state[address]

    def step(self, buttons):
        """Run a frame on both, and return the addresses at which they then differ.

        When a frame's work overruns, the real console slows down and finishes it in the next. Ours never slows down.
        """
        self.console.step(self.state, buttons)
        self.peer.step(buttons)
        if self._differences():
            self.slow_frames += 1
            self.peer.step(buttons)
        return self._differences()

    def _differences(self):
        return _COMPARED[self.peer.ram()[_COMPARED] != self.state[_COMPARED]].tolist()
