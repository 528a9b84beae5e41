"""Pieces that stand on the usual floor. Each builds itself at `plan.x` and moves that on."""

from pickset.mario.levels.generator import parts
from pickset.mario.levels.generator.crossings import HIGHEST_JUMP, longest_jump
from pickset.mario.levels.generator.parts import GROUND, Enemy
from pickset.mario.levels.generator.plan import Plan


def walkers(plan: Plan, width: int | None = None) -> None:
    """Open floor with something coming the other way."""
    width = width or plan.between(4, 10)
    if width > 1 and plan.chance(0.3 + plan.crowd):
        hard = plan.difficulty
        weights = {Enemy.GOOMBA: 3, Enemy.KOOPA: 2, Enemy.RED_KOOPA: 0.5, Enemy.BEETLE: 2 * hard}
        weights[Enemy.HOPPING_KOOPA] = 3 * hard
        if width > 5 and plan.floor == GROUND:  # a group appears three columns early
            weights |= {Enemy.TWO_GOOMBAS: 2, Enemy.THREE_GOOMBAS: 2, Enemy.TWO_KOOPAS: 1, Enemy.THREE_KOOPAS: hard}
        enemy = plan.weighted(weights)
        plan.put_enemy(plan.x + width - 1, plan.floor, enemy)
        if width > 3 and enemy < Enemy.TWO_GOOMBAS and plan.chance(0.7 * plan.crowd):
            for column in {plan.between(0, width - 3) for _ in range(plan.up_to(1, 3))}:
                plan.put_enemy(plan.x + column, plan.floor, enemy)
    plan.walk(width)


def holes(plan: Plan) -> None:
    """One hole or several, with narrow ground between."""
    for _ in range(plan.up_to(1, 3)):
        width = plan.up_to(1, longest_jump(plan.runway, 0))
        plan.put_row(plan.x, *(parts.WATER_HOLE if plan.chance(0.15) else parts.HOLE), width)
        if width < 5 and plan.chance(0.15):
            plan.put_row(plan.x + plan.between(-2, 2), plan.one_of(3, 7), parts.BRICK_ROW, plan.between(1, 4))
        plan.pass_over(width)
        plan.walk(plan.up_to(4, 1))


def run_up(plan: Plan) -> None:
    """A wide hole, and before it narrow ones that only a running Mario crosses without a jump."""
    plan.walk(plan.between(3, 6))
    for _ in range(plan.up_to(1, 4)):
        _hole(plan, 1)
        plan.walk(plan.between(1, 3))
    for _ in range(plan.one_of(1, 1, 2)):
        _hole(plan, plan.up_to(3, 6))
        plan.walk(plan.between(1, 2))
    plan.walk(2)


def pipes(plan: Plan) -> None:
    height = 0
    for _ in range(plan.between(1, 3)):
        height = plan.between(2, min(HIGHEST_JUMP + (height > 0 and plan.runway < 4) * 2, 8 - plan.ceiling))
        plan.put_column(plan.x, GROUND - height, parts.PIPE, GROUND - 1)
        plan.pass_over(2)
        if plan.chance(0.05, 0.3):
            _hole(plan, plan.up_to(1, 3))
            plan.walk(1)
            height = 0
        else:
            walkers(plan, plan.between(1, 7))


def walls(plan: Plan) -> None:
    for _ in range(plan.between(1, 4)):
        code, height = plan.one_of(parts.SOLID_COLUMN, parts.BRICK_COLUMN), plan.between(1, HIGHEST_JUMP)
        for _ in range(plan.one_of(1, 1, 2)):
            plan.put_column(plan.x, GROUND - height, code, GROUND - 1)
            plan.pass_over(1)
        walkers(plan, plan.between(1, 5))


def stairs(plan: Plan) -> None:
    """Up, even or broken, and then down again, a drop or a hole."""
    height = plan.between(2, 6 if plan.ceiling else 8)
    if plan.chance(0.8, 0.5):
        plan.put_row(plan.x, *parts.STAIRS, height)
        plan.pass_over(height)
        if plan.chance(0, 0.4):
            _hole(plan, 1)
    else:
        for step in range(plan.between(1, 2), height, plan.between(1, 2)):
            _step(plan, step)
            if plan.chance(0.5):
                _hole(plan, 1)
    for _ in range(plan.between(1, 2)):
        _step(plan, height)
    if plan.chance(0.6 * plan.crowd):
        enemy = plan.weighted({Enemy.KOOPA: 2, Enemy.GOOMBA: 2, Enemy.HOPPING_KOOPA: 4, Enemy.HAMMER_BROTHER: 0.5})
        for back in range(plan.one_of(1, 1, 2)):
            plan.put_enemy(plan.x - 1 - 2 * back, GROUND - height, enemy)
    if plan.chance(0.5):
        _hole(plan, plan.up_to(1, 4))
    elif plan.chance(0.4):
        plan.pass_over(plan.between(1, 3))
    if plan.chance(0.5):
        for step in range(min(height, HIGHEST_JUMP), 0, -1):
            _step(plan, step)
    plan.walk(2)


def shelves(plan: Plan) -> None:
    """Rows of blocks overhead, which cut jumps short, with enemies on and under them."""
    width = plan.between(2, 9)
    for row in plan.one_of((7,), (7,), (7, 3), (7, 3), (8,), (6,), (9, 5)):
        column, length = plan.x + plan.between(0, 2), plan.between(width // 2, width)
        if row in parts.QUESTION_ROWS and plan.chance(0.25):
            plan.put_row(column, *parts.QUESTION_ROWS[row], length)
        else:
            plan.put_row(column, row, parts.BRICK_ROW, length)
            if plan.chance(0.3):
                plan.put(column + length, row, plan.one_of(parts.POWER_UP, parts.COIN_BLOCK, parts.POWER_UP_BRICK))
        if length > 2 and plan.chance(0.6 * plan.crowd):
            plan.put_enemy(column + length - 1, row, plan.one_of(Enemy.GOOMBA, Enemy.KOOPA, Enemy.RED_KOOPA))
    walkers(plan, width + 3)


def rubble(plan: Plan) -> None:
    """Blocks and pipes that hang in the air at any height, over floor that may have small holes."""
    for _ in range(plan.between(2, 5)):
        row, width = plan.between(3 + plan.ceiling, 9), plan.between(1, 5)
        if plan.chance(0.6):
            plan.put_row(plan.x, row, plan.one_of(parts.BRICK_ROW, parts.SOLID_ROW), width)
        else:
            code, width = plan.one_of((parts.BRICK_COLUMN, 1), (parts.SOLID_COLUMN, 1), (parts.PIPE, 2))
            plan.put_column(plan.x, min(row, 8), code, min(row + plan.between(1, 3), 9))
        if width > 2 and row < 8 and plan.chance(0.3):
            plan.put_row(plan.x + 1, *parts.HOLE, plan.between(1, 2))
        elif plan.chance(0.4 * plan.crowd):
            plan.put_enemy(plan.x + width - 1, plan.one_of(row, GROUND), plan.one_of(Enemy.GOOMBA, Enemy.KOOPA))
        plan.pass_over(width + plan.between(0, 2))
    walkers(plan, plan.between(2, 5))


def high_wall(plan: Plan) -> None:
    """Too high for one jump: the way over is by a spring, or by a shelf before it."""
    plan.walk(3)
    if plan.chance(0.5):
        plan.put(plan.x, GROUND - 2, parts.SPRING)
        plan.pass_over(plan.between(2, 3))
        height = plan.between(6, 9)
    else:
        width = plan.between(2, 4)
        plan.put_row(plan.x, 7, parts.BRICK_ROW, width)
        plan.pass_over(width + plan.between(1, 2))
        height = plan.between(5, 7)
    for _ in range(plan.between(1, 2)):
        _step(plan, height)
    plan.walk(3)


def cannons(plan: Plan) -> None:
    for _ in range(plan.between(1, 3)):
        height = plan.between(1, 3)
        plan.put_column(plan.x, GROUND - height, parts.CANNON, GROUND - 1)
        if height < 3 and plan.chance(0.25):
            plan.put_column(plan.x, GROUND - height - 2, parts.CANNON, GROUND - height - 1)
        plan.pass_over(1)
        walkers(plan, plan.between(2, 8))


def hammer_brothers(plan: Plan) -> None:
    width, on_shelves = plan.between(6, 9), plan.chance(0.5)
    plan.walk(2)
    for row in (7, 3) * on_shelves:
        plan.put_row(plan.x, row, parts.BRICK_ROW, width)
    plan.put_enemy(plan.x + 3, GROUND, Enemy.HAMMER_BROTHER)
    if plan.chance(0.1, 0.8):
        plan.put_enemy(plan.x + 5, 7 if on_shelves else GROUND, Enemy.HAMMER_BROTHER)
    plan.walk(width + 2)


def flagpole(plan: Plan) -> None:
    if plan.chance(0.7):
        height = plan.between(3, 9)
        plan.put_row(plan.x, *parts.STAIRS, height)
        plan.pass_over(height)
    plan.walk(plan.between(4, 9))
    plan.put_marker(plan.x, parts.FLAGPOLE)
    plan.put(plan.x + 4, *parts.SMALL_CASTLE, 5)


def _step(plan: Plan, height: int) -> None:
    plan.put_column(plan.x, GROUND - height, parts.SOLID_COLUMN, GROUND - 1)
    plan.pass_over(1)


def _hole(plan: Plan, width: int) -> None:
    plan.put_row(plan.x, *parts.HOLE, width)
    plan.pass_over(width)
