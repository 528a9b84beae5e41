"""Find a cartridge's code by following every call, branch and jump table from the two vectors.

Mistaking data for code is harmless, since it never runs. Code that is missed sets the console's CRASHED byte.
"""

from dataclasses import dataclass, field

from pickset.nes.cartridge import NMI_VECTOR, PROGRAM_START, RESET_VECTOR, Cartridge
from pickset.nes.opcodes import Instruction, decode

_ENDS = ("RTS", "RTI", "CRASH")


@dataclass
class Program:
    code: dict[int, Instruction] = field(default_factory=dict)
    routines: set[int] = field(default_factory=set)  # addresses that are called
    labels: set[int] = field(default_factory=set)  # addresses that are branched or jumped to
    tables: dict[int, list[int]] = field(default_factory=dict)  # by the address of the JSR that the table follows


def dispatcher(cartridge: Cartridge, address: int) -> list[Instruction]:
    """The routine at `address` if it runs straight into an indirect jump, else nothing.

    Such a routine is the 6502's switch statement: it pulls its return address and jumps through the table there.
    """
    body = [decode(cartridge, address)]
    while body[-1].name not in (*_ENDS, "JMP", "JSR") and body[-1].mode != "rel":
        body.append(decode(cartridge, body[-1].following))
    return body if body[-1].mode == "(abs)" else []


def discover(cartridge: Cartridge) -> Program:
    program = Program()
    for vector in (RESET_VECTOR, NMI_VECTOR):
        _follow(cartridge, program, cartridge.number(vector, 2))
    # Nothing says how long a table is. Grow each by one entry at a time, until it runs into code.
    grown = True
    while grown:
        grown = False
        for call, targets in list(program.tables.items()):
            entry = program.code[call].following + 2 * len(targets)
            target = cartridge.number(entry, 2)
            if target >= PROGRAM_START and entry not in program.code:
                targets.append(target)
                _follow(cartridge, program, target)
                grown = True
    return program


def _follow(cartridge: Cartridge, program: Program, routine: int) -> None:
    program.routines.add(routine)
    pending = [routine]
    while pending:
        if (address := pending.pop()) in program.code:
            continue
        instruction = program.code[address] = decode(cartridge, address)
        if instruction.name == "JSR" and dispatcher(cartridge, instruction.operand):
            program.tables[address] = []
        elif instruction.name == "JSR":
            program.routines.add(instruction.operand)
            pending += instruction.operand, instruction.following
        elif instruction.mode == "rel":
            program.labels |= {instruction.operand, instruction.following}
            pending += instruction.operand, instruction.following
        elif (instruction.name, instruction.mode) == ("JMP", "abs"):
            program.labels.add(instruction.operand)
            pending.append(instruction.operand)
        elif instruction.name not in (*_ENDS, "JMP"):
            pending.append(instruction.following)
