"""Find a cartridge's code by following every call, branch and jump table from the two vectors.

Mistaking data for code is harmless, since it never runs. Code that is missed sets the console's CRASHED byte.
"""

from collections.abc import Callable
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
    loops: set[int] = field(default_factory=set)  # labels, of which every loop has one
    recursions: set[int] = field(default_factory=set)  # routines, of which every cycle of calls has one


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
    program.loops = _cycle_heads(program.routines, lambda address: _next_addresses(program, program.code[address]))
    program.recursions = _cycle_heads(program.routines, lambda routine: _callees(program, routine))
    program.labels |= program.loops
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


def _next_addresses(program: Program, instruction: Instruction) -> list[int]:
    if instruction.address in program.tables:
        return program.tables[instruction.address]
    if instruction.name in _ENDS or instruction.mode == "(abs)":
        return []
    if instruction.name == "JMP":
        return [instruction.operand] * (instruction.operand != instruction.address)
    return [instruction.following] + [instruction.operand] * (instruction.name == "JSR" or instruction.mode == "rel")


def _callees(program: Program, routine: int) -> list[int]:
    """The routines that this one calls, jumps to or runs on into."""
    callees, seen, pending = set(), {routine}, [routine]
    while pending:
        instruction = program.code[pending.pop()]
        for address in _next_addresses(program, instruction):
            if address in program.routines and (address != routine or instruction.name == "JSR"):
                callees.add(address)
            elif address not in seen:
                seen.add(address)
                pending.append(address)
    return sorted(callees)


def _cycle_heads(starts: set[int], following: Callable[[int], list[int]]) -> set[int]:
    """Where a depth-first walk meets its own path. Every cycle has one."""
    heads, seen = set(), set()
    path = {0: iter(sorted(starts))}  # each address on it, and the ways on that are still to be walked
    while path:
        address = next(path[next(reversed(path))], None)
        if address is None:
            path.popitem()
        elif address in path:
            heads.add(address)
        elif address not in seen:
            seen.add(address)
            path[address] = iter(following(address))
    return heads
