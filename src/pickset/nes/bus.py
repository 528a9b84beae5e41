"""The memory map as LLVM instructions: RAM, the cartridge, the picture unit's ports and the pads.

There is no clock. Vertical blank is always on, and the sprite-0 flag flips at every read, so a game that polls for
either goes straight on. Writes to the sound ports are dropped.
"""

from typing import NamedTuple

from llvmlite import ir

from pickset.nes import layout
from pickset.nes.cartridge import PROGRAM_START

BIT, BYTE, COUNT, INDEX = ir.IntType(1), ir.IntType(8), ir.IntType(16), ir.IntType(64)
_PORTS, _SPRITE_COPY, _PAD = 0x2000, 0x4014, 0x4016


class Address(NamedTuple):
    """An address computed at run time, with bounds known at translation time that usually settle what it points to."""

    value: ir.Value
    lowest: int
    highest: int

    @classmethod
    def fixed(cls, address: int) -> Address:
        return cls(INDEX(address), address, address)


class Bus:
    def __init__(self, builder: ir.IRBuilder, state: ir.Value) -> None:
        self.b = builder
        self.state = state
        self.program, self.graphics = (builder.module.globals[name] for name in ("program", "graphics"))

    def read(self, address: Address) -> ir.Value:
        b = self.b
        if address.highest < _PORTS:
            return b.load(self._in_ram(address))
        if address.lowest >= PROGRAM_START and address.highest <= 0xFFFF:
            return b.load(self._in_program(address))
        if _PORTS <= address.lowest < PROGRAM_START:
            return self._read_port(address)
        in_program, in_cartridge_ram = (
            b.icmp_unsigned("!=", b.and_(address.value, INDEX(bit)), INDEX(0)) for bit in (PROGRAM_START, 0x4000)
        )
        cartridge_ram = self._at(b.and_(address.value, INDEX(layout.CARTRIDGE_RAM_SIZE - 1)), layout.CARTRIDGE_RAM)
        memory = b.select(in_cartridge_ram, cartridge_ram, self._in_ram(address))
        return b.load(b.select(in_program, self._in_program(address), memory))

    def write(self, address: Address, value: ir.Value) -> None:
        if address.lowest < _PORTS:
            self.b.store(value, self._in_ram(address))
        elif address.lowest == address.highest:
            self._write_port(address.lowest, value)

    def get(self, offset: int) -> ir.Value:
        return self.b.load(self._at(INDEX(offset)))

    def put(self, offset: int, value: ir.Value) -> None:
        self.b.store(value, self._at(INDEX(offset)))

    def turns(self) -> ir.Value:
        """A pointer to the count of this frame's calls of routines that can recur."""
        return self.b.bitcast(self._at(INDEX(layout.TURNS)), COUNT.as_pointer())

    def word(self, low: ir.Value, high: ir.Value) -> ir.Value:
        return self.b.or_(self.b.zext(low, INDEX), self.b.shl(self.b.zext(high, INDEX), INDEX(8)))

    def _at(self, offset: ir.Value, base: int = 0) -> ir.Value:
        return self.b.gep(self.state, [self.b.add(offset, INDEX(base)) if base else offset], inbounds=True)

    def _in_ram(self, address: Address) -> ir.Value:
        mirrored = address.highest >= layout.RAM_SIZE
        return self._at(self.b.and_(address.value, INDEX(layout.RAM_SIZE - 1)) if mirrored else address.value)

    def _in_program(self, address: Address) -> ir.Value:
        return self.b.gep(self.program, [INDEX(0), self.b.and_(address.value, INDEX(0x7FFF))], inbounds=True)

    def _read_port(self, address: Address) -> ir.Value:
        b = self.b
        if address.lowest == 0x2002:
            self.put(layout.SECOND_WRITE, BYTE(0))
            self.put(layout.STATUS, status := b.xor(self.get(layout.STATUS), BYTE(0x40)))
            return b.or_(status, BYTE(0x80))
        if address.lowest == 0x2007:  # answers one read late
            earlier, place = self.get(layout.READ_BUFFER), self._next_video_address()
            pattern = b.gep(self.graphics, [INDEX(0), b.and_(place, INDEX(0x1FFF))], inbounds=True)
            is_pattern = b.icmp_unsigned("<", place, INDEX(0x2000))
            self.put(layout.READ_BUFFER, b.load(b.select(is_pattern, pattern, self._in_video_memory(place))))
            return earlier
        if address.lowest in (_PAD, _PAD + 1):
            pad = self._at(b.and_(address.value, INDEX(1)), layout.PADS)
            bits = b.load(pad)
            b.store(b.lshr(bits, BYTE(1)), pad)
            return b.or_(b.and_(bits, BYTE(1)), BYTE(0x40))
        return BYTE(0)

    def _write_port(self, port: int, value: ir.Value) -> None:
        b = self.b
        if port in (0x2000, 0x2001):
            self.put(layout.CONTROL if port == 0x2000 else layout.MASK, value)
        elif port in (0x2005, 0x2006):  # each takes two writes: x then y, and high then low
            second = self.get(layout.SECOND_WRITE)
            self.put(layout.SECOND_WRITE, first := b.xor(second, BYTE(1)))
            half, pair = (second, layout.SCROLL) if port == 0x2005 else (first, layout.VIDEO_ADDRESS)
            b.store(value, self._at(b.zext(b.and_(half, BYTE(1)), INDEX), pair))
        elif port == 0x2007:
            b.store(value, self._in_video_memory(self._next_video_address()))
        elif port == _SPRITE_COPY:
            page = ir.VectorType(BYTE, 256).as_pointer()
            source = self._in_ram(Address(self.word(BYTE(0), value), 0, 0xFF00))
            b.store(b.load(b.bitcast(source, page), align=1), b.bitcast(self._at(INDEX(layout.SPRITES)), page), align=1)
        elif port == _PAD:
            self.put(layout.PADS, self.get(layout.BUTTONS))

    def _next_video_address(self) -> ir.Value:
        b = self.b
        place = b.and_(self.word(self.get(layout.VIDEO_ADDRESS), self.get(layout.VIDEO_ADDRESS + 1)), INDEX(0x3FFF))
        downwards = b.trunc(b.lshr(self.get(layout.CONTROL), BYTE(2)), BIT)
        following = b.add(place, b.select(downwards, INDEX(32), INDEX(1)))
        self.put(layout.VIDEO_ADDRESS, b.trunc(following, BYTE))
        self.put(layout.VIDEO_ADDRESS + 1, b.trunc(b.lshr(following, INDEX(8)), BYTE))
        return place

    def _in_video_memory(self, place: ir.Value) -> ir.Value:
        b = self.b
        shared_colour = b.icmp_unsigned("==", b.and_(place, INDEX(3)), INDEX(0))  # $3F10 is $3F00, and so on
        colour = self._at(b.and_(place, b.select(shared_colour, INDEX(0x0F), INDEX(0x1F))), layout.PALETTE)
        tile = self._at(b.and_(place, INDEX(0x7FF)), layout.NAMETABLES)
        return b.select(b.icmp_unsigned(">=", place, INDEX(0x3F00)), colour, tile)
