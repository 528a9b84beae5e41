"""Decoding of the 6502's documented instructions."""

from typing import NamedTuple

from pickset.nes.cartridge import PROGRAM_START, Cartridge

# Addressing modes, and the bytes of operand that each takes.
_OPERAND_BYTES = {
    "": 0, "A": 0, "#": 1, "rel": 1, "zp": 1, "zp,X": 1, "zp,Y": 1, "(zp,X)": 1, "(zp),Y": 1,
    "abs": 2, "abs,X": 2, "abs,Y": 2, "(abs)": 2,
}  # fmt: skip
_ARITHMETIC_MODES = ("(zp,X)", "zp", "#", "abs", "(zp),Y", "zp,X", "abs,Y", "abs,X")
_ARITHMETIC = {1 + 4 * index: mode for index, mode in enumerate(_ARITHMETIC_MODES)}
_IN_PLACE = {0x06: "zp", 0x0E: "abs", 0x16: "zp,X", 0x1E: "abs,X"}
_SHIFT = _IN_PLACE | {0x0A: "A"}
_COMPARE = {0x00: "#", 0x04: "zp", 0x0C: "abs"}

# Instructions with several modes: the first opcode of the family, and each mode's distance from it.
_FAMILIES = {
    "ORA": (0x00, _ARITHMETIC), "AND": (0x20, _ARITHMETIC), "EOR": (0x40, _ARITHMETIC), "ADC": (0x60, _ARITHMETIC),
    "LDA": (0xA0, _ARITHMETIC), "CMP": (0xC0, _ARITHMETIC), "SBC": (0xE0, _ARITHMETIC),
    "STA": (0x80, {offset: mode for offset, mode in _ARITHMETIC.items() if mode != "#"}),
    "ASL": (0x00, _SHIFT), "ROL": (0x20, _SHIFT), "LSR": (0x40, _SHIFT), "ROR": (0x60, _SHIFT),
    "DEC": (0xC0, _IN_PLACE), "INC": (0xE0, _IN_PLACE), "CPY": (0xC0, _COMPARE), "CPX": (0xE0, _COMPARE),
    "LDX": (0xA0, {0x02: "#", 0x06: "zp", 0x0E: "abs", 0x16: "zp,Y", 0x1E: "abs,Y"}),
    "LDY": (0xA0, _COMPARE | {0x14: "zp,X", 0x1C: "abs,X"}),
    "STX": (0x80, {0x06: "zp", 0x0E: "abs", 0x16: "zp,Y"}),
    "STY": (0x80, {0x04: "zp", 0x0C: "abs", 0x14: "zp,X"}),
    "BIT": (0x20, {0x04: "zp", 0x0C: "abs"}),
    "JMP": (0x40, {0x0C: "abs", 0x2C: "(abs)"}),
    "JSR": (0x20, {0x00: "abs"}),
}  # fmt: skip
_BRANCHES = {0x10: "BPL", 0x30: "BMI", 0x50: "BVC", 0x70: "BVS", 0x90: "BCC", 0xB0: "BCS", 0xD0: "BNE", 0xF0: "BEQ"}
_IMPLIED = {
    0x08: "PHP", 0x18: "CLC", 0x28: "PLP", 0x38: "SEC", 0x40: "RTI", 0x48: "PHA", 0x58: "CLI", 0x60: "RTS",
    0x68: "PLA", 0x78: "SEI", 0x88: "DEY", 0x8A: "TXA", 0x98: "TYA", 0x9A: "TXS", 0xA8: "TAY", 0xAA: "TAX",
    0xB8: "CLV", 0xBA: "TSX", 0xC8: "INY", 0xCA: "DEX", 0xD8: "CLD", 0xE8: "INX", 0xEA: "NOP", 0xF8: "SED",
}  # fmt: skip

OPCODES = (
    {first + offset: (name, mode) for name, (first, modes) in _FAMILIES.items() for offset, mode in modes.items()}
    | {opcode: (name, "rel") for opcode, name in _BRANCHES.items()}
    | {opcode: (name, "") for opcode, name in _IMPLIED.items()}
)


class Instruction(NamedTuple):
    address: int
    name: str  # "CRASH" for anything that is not a documented instruction in the cartridge
    mode: str
    operand: int  # for a branch, the address that it leads to
    following: int


def decode(cartridge: Cartridge, address: int) -> Instruction:
    in_cartridge = PROGRAM_START <= address <= 0xFFFD
    name, mode = OPCODES.get(cartridge.number(address) if in_cartridge else -1, ("CRASH", ""))
    size = _OPERAND_BYTES[mode]
    operand, following = cartridge.number(address + 1, size), address + 1 + size
    if mode == "rel":
        operand = following + (operand ^ 0x80) - 0x80
    return Instruction(address, name, mode, operand, following)
