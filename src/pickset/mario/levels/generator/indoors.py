"""Pieces for caves, castles and the sea, where ceiling and floor move. Each builds itself at `plan.x`."""

from pickset.mario.levels.generator import crossings, outdoors, parts
from pickset.mario.levels.generator.parts import GROUND, NO_FLOOR, Enemy
from pickset.mario.levels.generator.plan import Plan
from pickset.mario.levels.level import PAGE_COLUMNS

_ROOMS = ((1, 11), (3, 11), (4, 11), (8, 11), (1, 8), (3, 8), (4, 8), (1, 7), (4, 7))  # ceiling and floor
_LOW_TUNNEL = (8, 11)


def enter(plan: Plan, ceiling: int, floor: int) -> None:
    """Change to another room, by way of a tall one where the two would share no opening."""
    if min(floor, plan.floor) - max(ceiling, plan.ceiling) < 2:
        plan.set_terrain(1, GROUND)
        plan.walk(plan.between(3, 5))
    if (ceiling, floor) != (plan.ceiling, plan.floor):
        plan.set_terrain(ceiling, floor)


def passage(plan: Plan) -> None:
    """A few rooms of other heights, and then the usual one again."""
    for _ in range(plan.between(1, 3)):
        enter(plan, *plan.one_of(*_ROOMS))
        for _ in range(plan.between(1, 2)):
            outdoors.walkers(plan, plan.between(3, 9))
    enter(plan, 1, GROUND)
    plan.walk(2)


def two_ways(plan: Plan) -> None:
    """A thick shelf to go over or under."""
    enter(plan, 1, GROUND)
    plan.walk(2)
    plan.put_terrain(plan.one_of(*parts.DIVIDED))
    outdoors.walkers(plan, plan.between(4, 12))
    plan.set_terrain(1, GROUND)
    plan.walk(3)


def hanging_wall(plan: Plan) -> None:
    bottom = plan.between(4, 9)
    for _ in range(plan.between(1, 4)):
        plan.put_column(plan.x, plan.between(1, 4), parts.BRICK_COLUMN, bottom)
        plan.walk(1)
    outdoors.walkers(plan, plan.between(3, 6))


def pocket(plan: Plan) -> None:
    """A shelf that ends at a wall, so that the way on is under it."""
    row, width = plan.between(6, 8), plan.between(2, 5)
    plan.walk(2)
    plan.put_row(plan.x, row, parts.BRICK_ROW, width)
    plan.put_column(plan.x + width, 1, parts.BRICK_COLUMN, row)
    outdoors.walkers(plan, width + plan.between(2, 5))


def exit_pipe(plan: Plan) -> None:
    enter(plan, 1, plan.one_of(8, 8, GROUND))
    plan.walk(plan.between(3, 7))
    plan.put(plan.x, parts.EXIT_PIPE.row, parts.EXIT_PIPE.code + plan.floor - 1, 4)
    plan.x += 4
    _wall_off(plan)


def hall(plan: Plan) -> None:
    """A castle's room, with firebars in its floor, in its ceiling or in the air."""
    enter(plan, *plan.one_of(*_ROOMS))
    plan.walk(plan.between(2, 4))
    for _ in range(plan.up_to(1, 6)):
        if plan.chance(0.35 + 0.6 * plan.crowd):
            row = plan.one_of(plan.floor, plan.ceiling - 1, plan.between(plan.ceiling + 1, plan.floor - 2))
            row = row if row > 2 else plan.floor - 4
            plan.put(plan.x, row, parts.USED_BLOCK)
            long = plan.floor - plan.ceiling > 6 and plan.chance(0, 0.15)
            plan.put_enemy(plan.x, row + 2, Enemy.LONG_FIREBAR if long else crossings.firebar_kind(plan))
        plan.walk(plan.up_to(8, 1))


def lava(plan: Plan) -> None:
    if (plan.ceiling, plan.floor) == _LOW_TUNNEL:
        enter(plan, 1, GROUND)
        plan.walk(3)
    if plan.ceiling > 1:
        plan.runway = min(plan.runway, 2)  # the ceiling cuts the jump short
    footholds: crossings.Weights = {
        crossings.blocks: 3,
        crossings.pillar: 3,
        crossings.lift: 1.5,
        crossings.pipe: 0.3,
    }
    crossings.cross(plan, footholds, plan.between(0, 4), plan.one_of(7, 8, 8, GROUND))


def castle_pipes(plan: Plan) -> None:
    enter(plan, 1, GROUND)
    plan.walk(3)
    plan.one_of(outdoors.pipes, outdoors.walls)(plan)


def bowser(plan: Plan) -> None:
    """The bridge starts a page, because the game takes it down at a fixed place on the screen."""
    enter(plan, plan.one_of(1, 3, 4), 8)
    plan.walk(3)
    if plan.chance(0.4, 0.9):
        plan.put_enemy(plan.x - plan.between(0, 60), 0, Enemy.FLAMES)
    plan.walk(-plan.x % PAGE_COLUMNS)
    plan.set_terrain(1, NO_FLOOR)
    plan.put(plan.x, *parts.CASTLE_BRIDGE, 13)
    plan.put(plan.x + 12, *parts.CHAIN)
    plan.put_enemy(plan.x + 7, 8, Enemy.BOWSER)
    if plan.chance(0.5):
        plan.put_enemy(plan.x + 10, 6, Enemy.SLIDING_LIFT)
    if plan.chance(0.3):
        plan.put_row(plan.x + plan.between(0, 4), 4, parts.BRICK_ROW, plan.between(2, 6))
    if plan.chance(0, 0.4):
        plan.put_enemy(plan.x + plan.between(1, 4), 11, Enemy.PODOBOO)
    plan.x += 13
    plan.set_terrain(1, 7)
    plan.put(plan.x, *parts.AXE)
    plan.x += 1
    plan.set_terrain(4, 7)
    plan.x += 2
    plan.set_terrain(1, GROUND)


def reef(plan: Plan) -> None:
    """Something to swim over, under or between."""
    match plan.between(0, 4):
        case 0:
            plan.put_column(plan.x, GROUND - plan.between(2, 8), parts.BRICK_COLUMN, GROUND - 1)  # coral
        case 1:
            width, row = plan.between(2, 6), plan.between(3, 8)
            plan.put_row(plan.x, row, parts.SOLID_ROW, width)
            if row > 5 and plan.chance(0.5):
                plan.put_column(plan.x + 1, row - plan.between(2, 3), parts.BRICK_COLUMN, row - 1)
            plan.x += width
        case 2:
            top = plan.between(2, 7)
            for _ in range(plan.between(1, 2)):
                plan.x += 1
                plan.put_column(plan.x, 0, parts.SOLID_COLUMN, top - 1)
                plan.put_column(plan.x, min(top + plan.up_to(6, 3), GROUND), parts.SOLID_COLUMN, GROUND)
        case 3:
            plan.put_column(plan.x, GROUND - plan.between(1, 8), parts.SOLID_COLUMN, GROUND - 1)
            width = plan.up_to(2, 12)
            plan.put_row(plan.x + 1, *parts.HOLE, width)  # its current pulls Mario down
            plan.x += width + 1
            plan.put_column(plan.x, GROUND - plan.between(1, 8), parts.SOLID_COLUMN, GROUND - 1)
        case _:
            plan.put_row(plan.x, plan.between(3, 10), parts.COINS, 3)
    plan.walk(plan.between(3, 8))
    if plan.chance(0.2 + 0.6 * plan.crowd):
        swimmer = plan.weighted({Enemy.BLOOPER: 3, Enemy.SLOW_FISH: 1, Enemy.FAST_FISH: 1})
        for back in range(plan.up_to(1, 3)):
            plan.put_enemy(plan.x - 1 - 2 * back, plan.between(3, 11), swimmer)


def water_pipe(plan: Plan) -> None:
    for height in range(plan.between(1, 4), 5):
        plan.put_column(plan.x, GROUND - height, parts.SOLID_COLUMN, GROUND - 1)
        plan.x += 1
    plan.set_terrain(4, 7)
    plan.x += plan.between(0, 3)
    plan.put(plan.x, 5, parts.WATER_PIPE)
    plan.x += 1
    _wall_off(plan)


def _wall_off(plan: Plan) -> None:
    plan.set_terrain(NO_FLOOR, 0)
    plan.put_marker(plan.x + 9, parts.SCROLL_STOP)
