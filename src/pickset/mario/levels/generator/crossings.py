"""Stretches with no floor: a chain of footholds, each within a jump of the last.

A foothold takes the plan and the row that is wanted, builds itself at `plan.x` and leaves `plan.floor` at its top.
"""

from collections.abc import Callable

from pickset.mario.levels.generator import parts
from pickset.mario.levels.generator.parts import Enemy
from pickset.mario.levels.generator.plan import Plan

type Weights = dict[Callable[[Plan, int], None], float]  # of footholds
HIGHEST_JUMP = 4  # rows, from a standstill


def longest_jump(runway: int, rise: int) -> int:
    """The widest gap that Mario clears with something to spare, onto a place `rise` rows higher."""
    level = (3, 3, 4, 5, 5, 6, 6, 7)[min(runway, 7)]
    return max(1, level - max(rise - 1, 0) * 2 // 3 + max(-rise, 0) // 4)


def cross(plan: Plan, footholds: Weights, count: int, floor: int = parts.GROUND) -> None:
    """Take the floor away for `count` footholds, and then go on at `floor`."""
    ceiling = min(plan.ceiling, 1)
    highest, lowest = (6, 9 if plan.kind == "castle" else 11) if ceiling else (3, 11)
    plan.set_terrain(ceiling, parts.NO_FLOOR)
    for _ in range(count):
        if len(plan.objects) > 90:
            break
        row = plan.floor + plan.weighted({-4: 0.4 + plan.difficulty, -3: 2, -2: 2, -1: 2, 0: 3, 1: 2, 2: 2, 4: 2, 6: 1})
        plan.weighted(footholds)(plan, min(max(row, highest), lowest))
    _leap(plan, floor)
    plan.set_terrain(plan.one_of(ceiling, 4) if plan.kind == "castle" else ceiling, floor)
    _guard(plan, plan.one_of(floor, max(plan.ceiling - 1, 3)), 3)
    plan.walk(plan.up_to(5, 2))


def _leap(plan: Plan, row: int, shortest: int = 1) -> None:
    """Leave a gap before a foothold at `row`."""
    gap = plan.up_to(shortest, longest_jump(plan.runway, plan.floor - row))
    if gap > 2 and min(row, plan.floor) > 6 and not plan.ceiling and plan.chance(0.05, 0.25 * plan.crowd):
        plan.put_enemy(plan.x + gap // 2, plan.between(2, 5), plan.one_of(Enemy.RISING_KOOPA, Enemy.FLYING_KOOPA))
    if gap > 1 and plan.kind == "castle" and plan.chance(0.9 * plan.crowd):
        plan.put_enemy(plan.x + plan.between(0, gap - 1), 11, Enemy.PODOBOO)
    plan.pass_over(gap)
    plan.floor = row


def _land(plan: Plan, width: int) -> None:
    """Walk a foothold, on which someone may be waiting."""
    if width > 3 and plan.kind != "castle" and plan.chance(0.5 * plan.crowd):
        walker = plan.weighted({Enemy.RED_KOOPA: 5, Enemy.GOOMBA: 2, Enemy.KOOPA: 1, Enemy.HOPPING_KOOPA: 0.5})
        for column in {plan.between(2, width - 1) for _ in range(plan.up_to(1, 3))}:
            plan.put_enemy(plan.x + column, plan.floor, walker)
    plan.walk(width)


def _guard(plan: Plan, row: int, width: int) -> None:
    """In a castle, a firebar may turn in the foothold itself."""
    if plan.kind == "castle" and width > 1 and plan.chance(0.7 * plan.crowd):
        long = width > 3 and plan.chance(0, 0.2)
        kind = Enemy.LONG_FIREBAR if long else firebar_kind(plan)
        plan.put_enemy(plan.x + plan.between(0, width - 1), min(row + plan.chance(0.3), parts.GROUND) + 2, kind)


def ledge(plan: Plan, row: int) -> None:
    """A treetop or a mushroom, at times with a smaller one above it."""
    _leap(plan, row, shortest=0)
    width = plan.up_to(9, 2) if plan.chance(0.6) else plan.between(3, 5)
    width |= plan.style == parts.MUSHROOMS  # its stem stands in the middle
    plan.put_row(plan.x, row, parts.LEDGE, width)
    if width > 4 and row > 6 and plan.chance(0.3):
        plan.put_row(plan.x + plan.between(1, width - 3), row - plan.between(3, 5), parts.LEDGE, plan.one_of(3, 3, 5))
    elif row > 3 and plan.chance(0.2):
        plan.put_row(plan.x, row - plan.between(1, 3), parts.COINS, min(width, 3))
    _land(plan, width)


def springboard(plan: Plan, row: int) -> None:
    """A low ledge with a spring at its end. Without the spring's help, the next foothold is a jump from a stand."""
    _leap(plan, row := max(row, 9))
    width = plan.between(3, 6) | (plan.style == parts.MUSHROOMS)
    plan.put_row(plan.x, row, parts.LEDGE, width)
    plan.put(plan.x + width - 1, row - 2, parts.SPRING)
    plan.pass_over(width)


def blocks(plan: Plan, row: int) -> None:
    _leap(plan, row)
    width = plan.up_to(6, 1)
    plan.put_row(plan.x, row, plan.one_of(parts.BRICK_ROW, parts.SOLID_ROW), width)
    _guard(plan, row, width)
    _land(plan, width)


def pillar(plan: Plan, row: int) -> None:
    _leap(plan, row)
    width = plan.up_to(3, 1) if plan.chance(0.6) else 3
    for column in range(plan.x, plan.x + width):
        plan.put_column(column, row, parts.SOLID_COLUMN, parts.BOTTOM)
    _guard(plan, row, width)
    plan.walk(width)


def pipe(plan: Plan, row: int) -> None:
    _leap(plan, row := min(max(row, 5), 10))
    plan.put_column(plan.x, row, parts.PIPE, parts.BOTTOM)
    plan.walk(2)


def bridge(plan: Plan, row: int) -> None:
    deck = min((deck for deck in parts.BRIDGES if plan.floor - deck <= HIGHEST_JUMP), key=lambda deck: abs(deck - row))
    _leap(plan, deck)
    width, posts = plan.up_to(16, 2), plan.chance(0.6)
    plan.put_row(plan.x + posts, *parts.BRIDGES[deck], width)
    for column in (plan.x, plan.x + width + 1) * posts:
        plan.put_column(column, deck, parts.SOLID_COLUMN, parts.BOTTOM)
    _land(plan, width + 2 * posts)


def lift(plan: Plan, row: int) -> None:
    """One of the five kinds. Mario can count on little speed from it, and on no great height."""
    row = min(max(row, plan.floor - 2, 5), 10)
    width = 2 if plan.world >= 6 or plan.kind == "castle" else 3
    plan.pass_over(plan.up_to(1, min(4, longest_jump(plan.runway, plan.floor - row))))
    indoors = {Enemy.SLIDING_LIFT: 1, Enemy.FALLING_LIFT: 0.5, Enemy.UP_LIFT: 2}
    outdoors = {Enemy.SLIDING_LIFT: 3, Enemy.BOBBING_LIFT: 3, Enemy.BALANCE_LIFT: 2, Enemy.FALLING_LIFT: 1}
    match kind := plan.weighted(indoors if plan.ceiling else outdoors | {Enemy.UP_LIFT: 0.7}):
        case Enemy.SLIDING_LIFT:
            plan.x += 3  # it slides this far to the left
            plan.put_enemy(plan.x, row + 2, kind)
        case Enemy.BOBBING_LIFT:
            plan.put_enemy(plan.x, plan.one_of(5, 6, 12, 13), kind)
            row = 6
        case Enemy.BALANCE_LIFT:
            plan.put_enemy(plan.x, row + 2, kind)
            plan.x += width + plan.between(1, 3)
            row = min(max(row + plan.between(-1, 4), 5), 9)
            plan.put_enemy(plan.x, row + 2, kind)
            row += 1
        case Enemy.FALLING_LIFT:
            plan.put_enemy(plan.x, row + 2, kind)
            row += 1
        case _:
            small = plan.kind == "castle"
            kind = plan.one_of(*((Enemy.SMALL_UP_LIFT, Enemy.SMALL_DOWN_LIFT) if small else (kind, Enemy.DOWN_LIFT)))
            for height in (first := plan.between(1, 5), first + plan.between(6, 8)):
                plan.put_enemy(plan.x, height, kind)
            row = 8
    plan.floor = row
    plan.x, plan.runway = plan.x + width, width - 1


def firebar_kind(plan: Plan) -> Enemy:
    fast = plan.difficulty
    return plan.weighted(
        {Enemy.FIREBAR: 1, Enemy.REVERSE_FIREBAR: 1, Enemy.FAST_FIREBAR: fast, Enemy.FAST_REVERSE_FIREBAR: fast}
    )
