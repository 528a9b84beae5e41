"""A cartridge, ready to run. A console's state is a row of `layout.STATE_SIZE` bytes that the caller owns."""

import numpy as np

from pickset.compute.kernels import kernel
from pickset.nes import layout, ppu
from pickset.nes.cartridge import Cartridge
from pickset.nes.native import call, native_code

_PAIRS = ppu.pair_colours(ppu.COLOURS)


@kernel
def run_frame(code: int, state: np.ndarray, buttons: int) -> None:
    state[layout.BUTTONS] = buttons
    call(code, state)


class Console:
    """Steps and draws one state at a time. To run many, call `run_frame(console.frame_code, ...)` from a kernel."""

    def __init__(self, cartridge: Cartridge) -> None:
        self._power_on_code, self.frame_code, _ = native_code(cartridge)
        self.cartridge, self.tiles = cartridge, ppu.decode_tiles(cartridge)

    def __reduce__(self) -> tuple[type, tuple[Cartridge]]:
        return Console, (self.cartridge,)  # the code's addresses hold in this process only

    def power_on(self) -> np.ndarray:
        state = np.zeros(layout.STATE_SIZE, np.uint8)
        run_frame(self._power_on_code, state, 0)
        return state

    def step(self, state: np.ndarray, buttons: int = 0) -> None:
        run_frame(self.frame_code, state, int(buttons))

    def screen(self, state: np.ndarray, pairs: np.ndarray = _PAIRS) -> np.ndarray:
        """The picture as 240 x 256 x RGB."""
        canvas, screen = np.empty((ppu.HEIGHT, ppu.PITCH), np.uint8), np.empty((ppu.HEIGHT, ppu.WIDTH, 3), np.uint8)
        ppu.colour_in(state, self.tiles, pairs, canvas, screen.reshape(-1))
        return screen
