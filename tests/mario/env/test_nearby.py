import numpy as np
import pytest

from pickset.mario.env import MarioVectorEnv, nearby
from pickset.mario.game import ram
from pickset.nes.layout import RAM_SIZE

BRICK, PIPE_MOUTH, GOOMBA, SPINY, LIFT = 0x51, 0x10, 0x06, 0x12, 0x25


def scene(x, y, blocks=()):
    """RAM with small Mario's top left at (x, y), and blocks given as (column, row, kind)."""
    memory = np.zeros(RAM_SIZE, np.uint8)
    memory[[ram.X, ram.Y, ram.SCREEN_ROW, ram.DRAWN_PAGE, ram.AREA_KIND]] = x, y - 16, 1, 2, 1
    memory[ram.SPRITES : ram.SPRITES + 256 : 4] = 0xF8
    for column, row, kind in blocks:
        memory[ram.BLOCKS + column // 16 * 208 + (row - 2) * 16 + column % 16] = kind
    return memory


def read(memory, with_place=False):
    out = np.full(nearby.SIZE, 99, np.int8)
    nearby.read_nearby(memory, memory, with_place, out)
    return out


def grid(seen, start, shape):
    return seen[start : start + shape[0] * shape[1]].reshape(shape[:2])


def test_a_cell_holds_the_share_of_it_that_blocks_cover():
    random = np.random.default_rng(0)
    solid = np.zeros((32, 32), bool)
    solid[2:15] = random.random((13, 32)) < 0.4
    picture = solid.repeat(16, 0).repeat(16, 1)
    for x, y in random.integers((64, 80), (256, 200), (20, 2)).tolist():
        seen = read(scene(x, y, [(column, row, BRICK) for row, column in np.argwhere(solid)]))
        covered = picture[y - 80 : y + 144, x - 64 : x + 192].reshape(14, 16, 16, 16).sum((1, 3))
        assert np.array_equal(grid(seen, nearby.SOLID, nearby.SOLID_GRID), covered // 4)


@pytest.mark.parametrize(("kind", "solid", "enemy", "spiky"), [(GOOMBA, 0, 1, 0), (SPINY, 0, 1, 1), (LIFT, 1, 0, 0)])
def test_sprites_go_to_the_grids_of_their_kind(kind, solid, enemy, spiky):
    memory = scene(100, 192)
    memory[[ram.PRESENT + 1, ram.KIND + 1, ram.FIRST_SPRITE + 1]] = 1, kind, 0x30
    memory[ram.SPRITES + 0x30 : ram.SPRITES + 0x34] = 192 if solid else 196, 0x70, 0, 100 + 36  # two cells ahead
    seen = read(memory)
    assert grid(seen, nearby.SOLID, nearby.SOLID_GRID)[5, 6] == 32 * solid
    assert grid(seen, nearby.ENEMY, nearby.ENEMY_GRID)[5, 5] == 16 * enemy
    assert grid(seen, nearby.SPIKY, nearby.SPIKY_GRID)[3, 5] == 16 * spiky


def test_the_nearest_pipe_that_can_be_entered_is_marked():
    seen = read(scene(100, 192, [(9, 11, PIPE_MOUTH), (13, 11, PIPE_MOUTH)]))
    assert seen[nearby.LANDMARKS : nearby.THINGS].tolist() == [1, 44, -16, 32, -16] + [0] * 20


def test_only_the_variant_tells_where_mario_is():
    here, there = scene(100, 192, [(9, 11, BRICK)]), scene(132, 192, [(11, 11, BRICK)])
    there[[ram.SCREEN_X, ram.WORLD, ram.LOOP_CHECKS_PASSED]] = 32, 3, 1
    assert np.array_equal(read(here), read(there))
    assert not np.array_equal(read(here, True), read(there, True))
    assert np.array_equal(read(here, True)[: nearby.PLACE], read(here)[: nearby.PLACE])


def test_it_keeps_to_its_space_on_all_levels():
    env = MarioVectorEnv(32, "all", "nearby+place", threads=1)
    env.reset(seed=0)
    for _ in range(200):
        assert env.step(np.ones(32, int))[0] in env.observation_space
    assert nearby.SIZE % 32 == 0
