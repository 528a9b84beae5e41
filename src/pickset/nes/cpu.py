"""What each 6502 instruction does, as LLVM instructions. Jumps and calls are in `translate`.

Registers and flags are local variables, so LLVM keeps them in machine registers and drops every flag that nothing
reads. N and Z are kept as the byte that they would be computed from.
"""

from collections.abc import Callable

from llvmlite import ir

from pickset.nes.bus import BIT, BYTE, INDEX, Address, Bus
from pickset.nes.opcodes import Instruction

REGISTERS = {"A": BYTE, "X": BYTE, "Y": BYTE, "N": BYTE, "Z": BYTE, "C": BIT, "V": BIT, "S": BYTE}
# A branch's flag, and the value at which it is taken.
BRANCHES = {
    "BPL": ("N", False), "BMI": ("N", True), "BVC": ("V", False), "BVS": ("V", True),
    "BCC": ("C", False), "BCS": ("C", True), "BNE": ("Z", False), "BEQ": ("Z", True),
}  # fmt: skip
_STATUS_BITS = {"C": 0, "Z": 1, "V": 6, "N": 7}


class Cpu:
    """Emits the instructions of one routine into `builder`. `cpu["A"]` reads a register and `cpu["A"] = v` sets it."""

    def __init__(self, builder: ir.IRBuilder, state: ir.Value) -> None:
        self.b = builder
        self.bus = Bus(builder, state)
        self._registers = {name: builder.alloca(kind) for name, kind in REGISTERS.items()}

    def __getitem__(self, register: str) -> ir.Value:
        return self.b.load(self._registers[register])

    def __setitem__(self, register: str, value: ir.Value) -> None:
        self.b.store(value, self._registers[register])

    def flag(self, name: str) -> ir.Value:
        if name == "Z":
            return self.b.icmp_unsigned("==", self["Z"], BYTE(0))
        return self._bit(self["N"], 7) if name == "N" else self[name]

    def push(self, value: ir.Value) -> None:
        self.bus.write(self._stack_top(), value)
        self["S"] = self.b.sub(self["S"], BYTE(1))

    def execute(self, instruction: Instruction) -> None:
        b, name = self.b, instruction.name
        logic: dict[str, Callable[..., ir.Value]] = {"AND": b.and_, "ORA": b.or_, "EOR": b.xor}
        match name:
            case "LDA" | "LDX" | "LDY":
                self[name[2]] = self._result(self._operand(instruction))
            case "STA" | "STX" | "STY":
                self.bus.write(self._address(instruction), self[name[2]])
            case "TAX" | "TAY" | "TXA" | "TYA" | "TSX":
                self[name[2]] = self._result(self[name[1]])
            case "TXS":
                self["S"] = self["X"]
            case "AND" | "ORA" | "EOR":
                self["A"] = self._result(logic[name](self["A"], self._operand(instruction)))
            case "ADC":
                self._add(self._operand(instruction))
            case "SBC":
                self._add(b.not_(self._operand(instruction)))
            case "CMP" | "CPX" | "CPY":
                register, value = self["A" if name == "CMP" else name[2]], self._operand(instruction)
                self["C"] = b.icmp_unsigned(">=", register, value)
                self._result(b.sub(register, value))
            case "BIT":
                self["N"] = value = self._operand(instruction)
                self["Z"], self["V"] = b.and_(self["A"], value), self._bit(value, 6)
            case "INX" | "INY" | "DEX" | "DEY":
                self[name[2]] = self._changed(name[:2], self[name[2]])
            case "ASL" | "LSR" | "ROL" | "ROR" if instruction.mode == "A":
                self["A"] = self._changed(name, self["A"])
            case "ASL" | "LSR" | "ROL" | "ROR" | "INC" | "DEC":
                address = self._address(instruction)
                self.bus.write(address, self._changed(name, self.bus.read(address)))
            case "CLC" | "CLV" | "SEC":
                self[name[2]] = BIT(name == "SEC")
            case "PHA":
                self.push(self["A"])
            case "PLA":
                self["A"] = self._result(self._pull())
            case "PHP":
                status = BYTE(0x34)
                for flag, bit in _STATUS_BITS.items():
                    status = b.or_(status, b.shl(b.zext(self.flag(flag), BYTE), BYTE(bit)))
                self.push(status)
            case "PLP":
                self["N"] = status = self._pull()
                self["Z"] = b.and_(b.not_(status), BYTE(1 << _STATUS_BITS["Z"]))
                self["C"], self["V"] = self._bit(status, _STATUS_BITS["C"]), self._bit(status, _STATUS_BITS["V"])
            case _:  # NOP, and the interrupt and decimal flags, which nothing on this console obeys
                pass

    def pointer(self, low: Address, high: Address) -> ir.Value:
        return self.bus.word(self.bus.read(low), self.bus.read(high))

    def _result(self, value: ir.Value) -> ir.Value:
        self["N"] = self["Z"] = value
        return value

    def _bit(self, value: ir.Value, bit: int) -> ir.Value:
        return self.b.icmp_unsigned("!=", self.b.and_(value, BYTE(1 << bit)), BYTE(0))

    def _add(self, value: ir.Value) -> None:
        b, before = self.b, self["A"]
        total = b.add(b.add(b.zext(before, INDEX), b.zext(value, INDEX)), b.zext(self["C"], INDEX))
        self["A"] = after = self._result(b.trunc(total, BYTE))
        self["C"] = b.icmp_unsigned(">", total, INDEX(0xFF))
        self["V"] = self._bit(b.and_(b.xor(before, after), b.xor(value, after)), 7)

    def _changed(self, name: str, value: ir.Value) -> ir.Value:
        """`value` incremented, decremented, shifted or rotated."""
        b = self.b
        if name[:2] in ("IN", "DE"):
            return self._result(b.add(value, BYTE(1 if name[:2] == "IN" else -1)))
        carried = b.zext(self["C"], BYTE) if name in ("ROL", "ROR") else BYTE(0)
        if name in ("ASL", "ROL"):
            self["C"] = self._bit(value, 7)
            return self._result(b.or_(b.shl(value, BYTE(1)), carried))
        self["C"] = self._bit(value, 0)
        return self._result(b.or_(b.lshr(value, BYTE(1)), b.shl(carried, BYTE(7))))

    def _stack_top(self) -> Address:
        return Address(self.bus.word(self["S"], BYTE(1)), 0x100, 0x1FF)

    def _pull(self) -> ir.Value:
        self["S"] = self.b.add(self["S"], BYTE(1))
        return self.bus.read(self._stack_top())

    def _operand(self, instruction: Instruction) -> ir.Value:
        return BYTE(instruction.operand) if instruction.mode == "#" else self.bus.read(self._address(instruction))

    def _zero_page(self, base: int, register: str) -> Address:
        return Address(self.b.zext(self.b.add(self[register], BYTE(base & 0xFF)), INDEX), 0, 0xFF)

    def _address(self, instruction: Instruction) -> Address:
        b, base, mode = self.b, instruction.operand, instruction.mode
        match mode:
            case "zp" | "abs":
                return Address.fixed(base)
            case "zp,X" | "zp,Y":
                return self._zero_page(base, mode[-1])
            case "abs,X" | "abs,Y":
                return Address(b.add(b.zext(self[mode[-1]], INDEX), INDEX(base)), base, base + 0xFF)
            case "(zp,X)":
                return Address(self.pointer(self._zero_page(base, "X"), self._zero_page(base + 1, "X")), 0, 0xFFFF)
            case _:
                start = self.pointer(Address.fixed(base), Address.fixed((base + 1) & 0xFF))
                return Address(b.add(start, b.zext(self["Y"], INDEX)), 0, 0x100FE)
