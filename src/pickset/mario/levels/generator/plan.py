"""A level while it is being built, from left to right, and its encoding as the game's bytes."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from random import Random

from pickset.mario.levels.generator import parts
from pickset.mario.levels.level import AREA_END, ENEMIES_END, NEXT_PAGE, PAGE_COLUMNS, Level

_MOST_OVERLAPPING = 3  # objects in one column; with more, the game loses the rest of the page


@dataclass
class Plan:
    random: Random
    difficulty: float  # from 0 to 1
    kind: str
    world: int
    style: int
    background: int
    crowd: float  # how likely a place for an enemy is to get one
    ceiling: int = 0  # rows of it at `x`
    floor: int = parts.GROUND  # the row that Mario stands on just before `x`
    x: int = 0  # the first column that is not yet built
    runway: int = 0  # columns before `x` on which he can gather speed
    objects: list[tuple[int, int, int]] = field(default_factory=list)  # column, row and code
    enemies: list[tuple[int, int, int]] = field(default_factory=list)
    _overlapping: Counter[int] = field(default_factory=Counter)

    def chance(self, easy: float, hard: float | None = None) -> bool:
        """True with a probability that runs from `easy` to `hard` with the difficulty."""
        return self.random.random() < (easy if hard is None else easy + (hard - easy) * self.difficulty)

    def between(self, low: int, high: int) -> int:
        return self.random.randint(low, max(low, high))

    def up_to(self, easy: int, hard: int) -> int:
        """A number from `easy` towards `hard`, which may be the smaller. Only hard levels get all the way."""
        reach = (0.35 + 0.65 * self.difficulty) * self.random.random() ** (1.2 - 0.5 * self.difficulty)
        return easy + round((hard - easy) * reach)

    def one_of[T](self, *choices: T) -> T:
        return self.random.choice(choices)

    def weighted[T](self, weights: Mapping[T, float]) -> T:
        return self.random.choices(list(weights), list(weights.values()))[0]

    def put(self, column: int, row: int, code: int, width: int = 1) -> None:
        """Add an object that is `width` columns wide, if the game has room for it. So add what matters first."""
        columns = range(column, column + width)
        if all(self._overlapping[each] < _MOST_OVERLAPPING for each in columns):
            self._overlapping.update(columns)
            self.objects.append((column, row, code))

    def put_row(self, column: int, row: int, code: int, width: int) -> None:
        self.put(column, row, code + width - 1, width)

    def put_column(self, column: int, top: int, code: int, bottom: int) -> None:
        self.put(column, top, code + bottom - top, 2 if code == parts.PIPE else 1)

    def put_marker(self, column: int, marker: parts.Fixed) -> None:
        """A marker in a page's last column would be the byte that ends the area, so it moves on by one."""
        self.put(column + (column % PAGE_COLUMNS == PAGE_COLUMNS - 1), *marker)

    def put_enemy(self, column: int, row: int, enemy: parts.Enemy) -> None:
        """A walker stands on the blocks of `row`. Lifts and firebars appear two rows higher."""
        self.enemies.append((column, row, enemy))

    def set_terrain(self, ceiling: int, floor: int) -> None:
        """From `x` on. Without a floor, Mario's footing is still the last one."""
        self.put_terrain(parts.TERRAINS[ceiling, floor])
        self.ceiling = ceiling
        if floor not in (parts.NO_FLOOR, self.floor):
            self.floor, self.runway = floor, 0

    def put_terrain(self, terrain: int) -> None:
        self.put(self.x - 1, parts.TERRAIN.row, self.background << 4 | terrain)  # it acts from the next column

    def walk(self, columns: int) -> None:
        self.x, self.runway = self.x + columns, self.runway + columns

    def pass_over(self, columns: int) -> None:
        """Move past something that breaks Mario's run."""
        self.x, self.runway = self.x + columns, 0

    def level(self, header: bytes) -> Level:
        area = _encode(self.objects, go_to_page=0x0D) + bytes([AREA_END])
        enemies = _encode(self.enemies, go_to_page=0x0F) + bytes([ENEMIES_END])
        return Level(self.kind, self.world, header + area, enemies)


def _encode(entries: list[tuple[int, int, int]], go_to_page: int) -> bytes:
    encoded, page = bytearray(), 0
    for column, row, code in sorted(entries, key=lambda entry: entry[0]):
        pages_on, page = column // PAGE_COLUMNS - page, column // PAGE_COLUMNS
        if pages_on > 1:
            encoded += bytes([go_to_page, page])
        encoded += bytes([column % PAGE_COLUMNS << 4 | row, code | NEXT_PAGE * (pages_on == 1)])
    return bytes(encoded)
