"""An iNES file with the plainest board, NROM: 32 KB of program and 8 KB of graphics, no bank switching."""

import hashlib
from dataclasses import dataclass

from pickset.errors import PicksetError

PROGRAM_START = 0x8000
_HEADER, _PROGRAM, _GRAPHICS = 16, 0x8000, 0x2000
FILE_SIZE = _HEADER + _PROGRAM + _GRAPHICS
NMI_VECTOR, RESET_VECTOR = 0xFFFA, 0xFFFC


@dataclass(frozen=True)
class Cartridge:
    program: bytes
    graphics: bytes
    sha256: str

    @classmethod
    def parse(cls, image: bytes) -> Cartridge:
        if len(image) != FILE_SIZE or image[:6] != b"NES\x1a\x02\x01" or image[6] >> 4:
            raise PicksetError("The console takes only iNES files of the NROM-256 kind.")
        return cls(image[_HEADER:-_GRAPHICS], image[-_GRAPHICS:], hashlib.sha256(image).hexdigest())

    def number(self, address: int, size: int = 1) -> int:
        """The little-endian number that the processor sees at `address`."""
        start = address - PROGRAM_START
        return int.from_bytes(self.program[start : start + size], "little")
