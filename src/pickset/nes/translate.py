"""A cartridge as an LLVM module with two functions of a console's state: `power_on` and `frame`.

Each 6502 subroutine becomes a native function that takes and returns the registers, so the host's return predictor
and inliner both work on it. That suits games whose whole frame runs in the NMI handler, whose main loop is a jump to
itself, and which leave return addresses alone except in jump tables. Super Mario Bros. is one.

Bad data can send a game into a loop with no end, so each call of a routine counts its turns, and one that takes too
many crashes. The count is the call's own, so that LLVM can drop it from every loop that it can see the end of.
"""

from llvmlite import ir

from pickset.nes import layout
from pickset.nes.bus import BIT, BYTE, COUNT, INDEX, Address, Bus
from pickset.nes.cartridge import NMI_VECTOR, RESET_VECTOR, Cartridge
from pickset.nes.cpu import BRANCHES, REGISTERS, Cpu
from pickset.nes.flow import Program, discover, dispatcher
from pickset.nes.opcodes import Instruction

ENTRIES = {"power_on": RESET_VECTOR, "frame": NMI_VECTOR}
_RETURNED = [name for name in REGISTERS if name != "S"]  # a routine leaves the stack as it found it
_RESULT = ir.LiteralStructType([REGISTERS[name] for name in _RETURNED])
_STATE = BYTE.as_pointer()
_MOST_TURNS = 10_000  # a real frame has 30,000 cycles, and the longest routine clears memory in 2,000 turns
_FEW_TURNS = 256  # the limit after a crash, or endless loops inside each other would multiply the long one


def translate(cartridge: Cartridge) -> ir.Module:
    module = ir.Module()
    for name, content in (("program", cartridge.program), ("graphics", cartridge.graphics)):
        data = ir.GlobalVariable(module, ir.ArrayType(BYTE, len(content)), name)
        data.initializer = ir.Constant(data.value_type, bytearray(content))
        data.global_constant, data.linkage = True, "internal"

    program = discover(cartridge)
    functions = {}
    for address in sorted(program.routines):
        function = ir.Function(module, ir.FunctionType(_RESULT, [_STATE, *REGISTERS.values()]), f"at_{address:04x}")
        function.linkage = "internal"
        function.args[0].add_attribute("noalias")
        functions[address] = function
    for address in functions:
        _Routine(cartridge, program, functions, address).emit()

    for name, vector in ENTRIES.items():
        entry = ir.Function(module, ir.FunctionType(ir.VoidType(), [_STATE]), name)
        builder = ir.IRBuilder(entry.append_basic_block())
        builder.store(COUNT(0), Bus(builder, entry.args[0]).turns(), align=1)
        registers = [kind(0xFC if register == "S" else 0) for register, kind in REGISTERS.items()]
        builder.call(functions[cartridge.number(vector, 2)], [entry.args[0], *registers])
        builder.ret_void()
    return module


class _Routine:
    """The body of one function: all that can be reached from its address without entering another routine."""

    def __init__(self, cartridge: Cartridge, program: Program, functions: dict[int, ir.Function], start: int) -> None:
        self.cartridge, self.program, self.functions, self.start = cartridge, program, functions, start
        self.function = functions[start]
        self.b = ir.IRBuilder(self.function.append_basic_block())
        self.cpu = Cpu(self.b, self.function.args[0])
        self.blocks: dict[int, ir.Block] = {}
        self.pending: list[int] = []

    def emit(self) -> None:
        for register, argument in zip(REGISTERS, self.function.args[1:], strict=True):
            self.cpu[register] = argument
        self.b.store(COUNT(0), turns := self.b.alloca(COUNT))
        if self.start in self.program.recursions:
            self._count_turn(self.cpu.bus.turns())
        self.b.branch(self._block(self.start))
        while self.pending:
            address = self.pending.pop()
            self.b.position_at_end(self.blocks[address])
            if address in self.functions and address != self.start:
                self._call(address)
                self._return()
                continue
            if address in self.program.loops:
                self._count_turn(turns)
            while self._goes_on(instruction := self.program.code[address]):
                address = instruction.following
                if address in self.program.labels or address in self.functions:
                    self.b.branch(self._block(address))
                    break

    def _goes_on(self, instruction: Instruction) -> bool:
        """Emit one instruction, and say whether the next follows it in the same block."""
        name, target = instruction.name, instruction.operand
        if name in BRANCHES:
            flag, taken_if = BRANCHES[name]
            ways = self._block(target), self._block(instruction.following)
            self.b.cbranch(self.cpu.flag(flag), *(ways if taken_if else reversed(ways)))
        elif instruction.address in self.program.tables:
            self._dispatch(instruction)
        elif name in ("RTS", "RTI") or (name, target) == ("JMP", instruction.address):
            self._return()
        elif name == "CRASH" or instruction.mode == "(abs)":
            self._crash()
        elif name == "JMP":
            self.b.branch(self._block(target))
        elif name == "JSR":
            self._call(target)
            return True
        else:
            self.cpu.execute(instruction)
            return True
        return False

    def _count_turn(self, place: ir.Value) -> None:
        turns = self.b.load(place, align=1)
        with self.b.if_then(self.b.icmp_unsigned(">", turns, COUNT(_FEW_TURNS)), likely=False):
            crashed = self.b.trunc(self.cpu.bus.get(layout.CRASHED), BIT)
            with self.b.if_then(self.b.or_(crashed, self.b.icmp_unsigned(">=", turns, COUNT(_MOST_TURNS)))):
                self._crash()
        self.b.store(self.b.add(turns, COUNT(1)), place, align=1)

    def _dispatch(self, call: Instruction) -> None:
        *body, jump = dispatcher(self.cartridge, call.operand)
        for half in divmod(call.following - 1, 0x100):
            self.cpu.push(BYTE(half))
        for instruction in body:
            self.cpu.execute(instruction)
        target = self.cpu.pointer(Address.fixed(jump.operand), Address.fixed(jump.operand + 1))
        switch = self.b.switch(target, elsewhere := self.function.append_basic_block())
        for address in sorted(set(self.program.tables[call.address])):
            switch.add_case(INDEX(address), self._block(address))
        self.b.position_at_end(elsewhere)
        self._crash()

    def _block(self, address: int) -> ir.Block:
        if address not in self.blocks:
            self.blocks[address] = self.function.append_basic_block()
            self.pending.append(address)
        return self.blocks[address]

    def _call(self, address: int) -> None:
        result = self.b.call(self.functions[address], [self.function.args[0], *(self.cpu[name] for name in REGISTERS)])
        for index, register in enumerate(_RETURNED):
            self.cpu[register] = self.b.extract_value(result, index)

    def _return(self) -> None:
        result = _RESULT(ir.Undefined)
        for index, register in enumerate(_RETURNED):
            result = self.b.insert_value(result, self.cpu[register], index)
        self.b.ret(result)

    def _crash(self) -> None:
        self.cpu.bus.put(layout.CRASHED, BYTE(1))
        self._return()
