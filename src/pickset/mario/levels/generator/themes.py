"""What each kind of level is made of, and the loop that builds one."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from pickset.mario.levels.generator import crossings, indoors, outdoors, parts
from pickset.mario.levels.generator.parts import Enemy
from pickset.mario.levels.generator.plan import Plan
from pickset.mario.levels.level import Level
from pickset.runs.numbers import real, whole

type Piece = Callable[[Plan], None]
_MOST_OBJECTS = 90  # before the last piece and the ending, of the 127 that fit
_FALLING, _STANDING = 0, 2  # entrances
_WATER, _OVER_WATER = 1, 3  # foregrounds; the second is lava in a castle
_SKIES = (0, 0, 0, 0, 0, 0, 5, 4, 6)  # day, snow and night


def _chasm(plan: Plan) -> None:
    footholds: crossings.Weights = {crossings.pillar: 3, crossings.blocks: 2, crossings.pipe: 3, crossings.lift: 1.5}
    if not plan.ceiling and plan.style != parts.CANNONS:
        footholds[crossings.ledge] = 1
    crossings.cross(plan, footholds, plan.up_to(1, 4))


def _treetops(plan: Plan) -> None:
    footholds: crossings.Weights = {crossings.ledge: 6, crossings.lift: plan.one_of(1, 3, 6), crossings.blocks: 0.3}
    crossings.cross(plan, footholds | {crossings.springboard: 0.4}, plan.between(5, 14))


def _bridges(plan: Plan) -> None:
    footholds: crossings.Weights = {crossings.bridge: 5, crossings.ledge: 1, crossings.pillar: 0.5, crossings.lift: 0.3}
    crossings.cross(plan, footholds, plan.between(3, 8))


@dataclass(frozen=True)
class Theme:
    share: float  # of all levels
    kind: str
    styles: tuple[int, ...]
    pieces: dict[Piece, float]
    ending: Piece
    swarm: parts.Fixed | Enemy | None = None  # what may keep coming for much of the level
    swarm_chance: float = 0.0  # in the hardest levels


_OVERLAND: dict[Piece, float] = {
    outdoors.walkers: 2,
    outdoors.holes: 3,
    outdoors.pipes: 2.5,
    outdoors.walls: 1,
    outdoors.stairs: 2,
    outdoors.shelves: 2.5,
    outdoors.rubble: 1.5,
    _chasm: 1.2,
}
_OPEN_AIR = _OVERLAND | {outdoors.high_wall: 0.6, outdoors.run_up: 0.6, outdoors.hammer_brothers: 0.8}
_FORTIFIED = _OPEN_AIR | {outdoors.cannons: 3.5, outdoors.hammer_brothers: 1.5}
_CAVE = _OVERLAND | {indoors.passage: 2.5, indoors.two_ways: 0.5, indoors.hanging_wall: 1.5}
_CAVE |= {outdoors.rubble: 3, _chasm: 2, indoors.pocket: 1.5}
_CASTLE: dict[Piece, float] = {indoors.hall: 4, indoors.lava: 5, indoors.two_ways: 0.4, indoors.castle_pipes: 0.5}
_LEDGES = (parts.TREES, parts.MUSHROOMS)
THEMES = {
    "ground": Theme(22, "ground", _LEDGES, _OPEN_AIR, outdoors.flagpole, Enemy.LAKITU, 0.4),
    "cannons": Theme(16, "ground", (parts.CANNONS,), _FORTIFIED, outdoors.flagpole, Enemy.LAKITU, 0.15),
    "treetops": Theme(18, "ground", _LEDGES, {_treetops: 1}, outdoors.flagpole, parts.BULLETS_OR_FISH, 0.4),
    "bridges": Theme(
        5, "ground", _LEDGES, {_bridges: 4, outdoors.stairs: 1}, outdoors.flagpole, parts.FLYING_FISH, 1.3
    ),
    "cave": Theme(11, "underground", (parts.TREES,), _CAVE, indoors.exit_pipe),
    "castle": Theme(20, "castle", (parts.TREES,), _CASTLE, indoors.bowser),
    "water": Theme(8, "water", (parts.TREES,), {indoors.reef: 1}, indoors.water_pipe, parts.BULLETS_OR_FISH, 1.3),
}


def generate(seed: int, difficulty: float | None = None) -> Level:
    """The level of a seed. `difficulty` runs from 0 to 1; without it, the seed draws one."""
    random = Random(whole("A level's seed", seed))
    theme = random.choices(list(THEMES.values()), [theme.share for theme in THEMES.values()])[0]
    drawn = random.random()
    difficulty = drawn if difficulty is None else real("A difficulty", difficulty, 0, 1)
    plan = Plan(
        random,
        difficulty,
        theme.kind,
        world=min(8, 1 + int(8 * (0.6 * difficulty + 0.45 * random.random()))),
        style=random.choice(theme.styles),
        background=random.randint(1, 3) * (theme.kind == "ground"),
        crowd=(0.25 + 0.75 * difficulty) * random.uniform(0.5, 1),
    )
    header = _begin(plan)
    length = plan.between(90, 130) + round(50 * difficulty)
    if theme.swarm and plan.chance(0.3 * theme.swarm_chance, theme.swarm_chance):
        column = plan.between(20, 60)
        if isinstance(theme.swarm, Enemy):
            plan.put_enemy(column, 2, theme.swarm)
        else:
            plan.put_marker(column, theme.swarm)
    # Each level has favourite pieces of its own, so that levels of one theme differ in character too.
    pieces = {piece: weight * (0.2 + random.expovariate()) for piece, weight in theme.pieces.items()}
    while plan.x < length and len(plan.objects) < _MOST_OBJECTS:
        plan.weighted(pieces)(plan)
        plan.walk(plan.up_to(4, 0))
    theme.ending(plan)
    return plan.level(header)


def _begin(plan: Plan) -> bytes:
    """Build a safe first screen, and return the header."""
    entrance, scenery = _STANDING, plan.one_of(*_SKIES)
    if plan.kind == "water":
        entrance, scenery = _FALLING, _WATER
    elif plan.kind == "underground":
        scenery, plan.ceiling = 0, 1
    elif plan.kind == "castle":
        entrance, scenery = 3, _OVER_WATER  # he stands high, on the steps
        plan.ceiling, plan.floor = plan.one_of(1, 3), 8
        for row in range(5, 8):
            plan.put_row(0, row, parts.SOLID_ROW, row - 2)
    plan.x, plan.runway = plan.between(13, 20), 7
    terrain = parts.TERRAINS[plan.ceiling, plan.floor]
    return bytes([1 << 6 | entrance << 3 | scenery, plan.style << 6 | plan.background << 4 | terrain])
