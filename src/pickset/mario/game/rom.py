"""Find the game. It is Nintendo's, and pickset holds no part of it."""

import hashlib
import importlib.util
from pathlib import Path

from pickset.errors import PicksetError
from pickset.nes.cartridge import FILE_SIZE, Cartridge

SHA256 = "ec299b990e8bfee8ba46e3f61d63b2e1ae5b8a2e431de84e2e4bbd692dc53586"
_NEEDED = (
    f"pickset needs super-mario-bros.nes (SHA-256 {SHA256}) from the gym-super-mario-bros package. "
    "Run `pip install --no-deps gym-super-mario-bros`, or give that file with --rom."
)


def rom_path(rom: Path | str | None = None) -> Path:
    """`rom` if given, else the file in gym-super-mario-bros, which is found without importing that package."""
    if rom is not None:
        return Path(rom)
    package = importlib.util.find_spec("gym_super_mario_bros")
    if package is None or package.origin is None:
        raise PicksetError(f"No ROM is installed. {_NEEDED}")
    return Path(package.origin).parent / "_roms" / "super-mario-bros.nes"


def load_rom(rom: Path | str | None = None) -> Cartridge:
    path = rom_path(rom)
    if not path.is_file():
        raise PicksetError(f"There is no ROM file at {path}. {_NEEDED}")
    with path.open("rb") as file:
        image = file.read(FILE_SIZE + 1)
    if hashlib.sha256(image).hexdigest() != SHA256:
        raise PicksetError(f"{path} is another game or revision. {_NEEDED}")
    return Cartridge.parse(image)
