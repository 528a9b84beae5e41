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
    loops: set[int] = field(default_factory=set)  # labels, of which every run without end passes one without end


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
    program.loops = _loop_heads(program)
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


def _loop_heads(program: Program) -> set[int]:
    """Where a depth-first walk of jumps and calls meets its own path. Every loop and every recursion has one."""
    heads, seen = set(), set()
    path = {0: iter(sorted(program.routines))}  # each address on it, and the ways on that are still to be walked
    while path:
        here = next(reversed(path))
        there = next(path[here], None)
        if there is None:
            del path[here]
        elif there in path:
            heads.add(there)
        elif there not in seen:
            seen.add(there)
            ways = _next_addresses(program, instruction := program.code[there])
            path[there] = iter([instruction.following] if _counts_down(program, instruction) else ways)
    return heads


def _counts_down(program: Program, branch: Instruction) -> bool:
    """Whether `branch` closes a loop that is sure to end, which is then left for LLVM to unroll.

    Such a loop ends in a step of X or Y, perhaps compared with a number, and nothing else in it changes that register.
    """
    if branch.name not in ("BNE", "BPL", "BCC") or branch.operand > branch.address:
        return False
    body = [program.code[branch.operand]]
    while body[-1].following < branch.address and body[-1].following in program.code:
        body.append(program.code[body[-1].following])
    names = [instruction.name for instruction in body]
    compared = names[-1] in ("CPX", "CPY") and body[-1].mode == "#" and body[-1].operand > 0
    step = names[-1 - compared]
    if step not in ("INX", "INY", "DEX", "DEY") or step[2] != names[-1][2] or (branch.name == "BCC" and not compared):
        return False
    writers = {f"{start}{step[2]}" for start in ("LD", "TA", "TS", "IN", "DE")}
    last = body[-1 - compared].address
    return sum(name in writers for name in names) == 1 and not any(
        each.name in ("JSR", "JMP") or (each.mode == "rel" and not each.address < each.operand <= last) for each in body
    )
