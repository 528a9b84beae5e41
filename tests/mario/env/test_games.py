"""What both environments promise: other processes, snapshots, ways to reset, and every kind of level."""

import multiprocessing
import pickle
import subprocess
import sys
from functools import partial

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AsyncVectorEnv, AutoresetMode

from pickset.errors import PicksetError
from pickset.mario.levels import generate, write_level

MARIO, CLASSIC = IDS = ["pickset.mario:Mario-v0", "pickset.mario:ClassicMario-v0"]
KINDS = [(MARIO, {"observation": name, "sticky": 0.2}) for name in ("tiles", "nearby+place", "both")]
KINDS += [(CLASSIC, {"observation": name, "frame_skip": 4}) for name in ("rgb", "grey", "ram", "tiles", "nearby")]
KINDS += [(CLASSIC, {"observation": "grey", "frame_skip": 4, "frame_stack": 4})]
MIXED = "1-1,lost-1-1,generated:3,game"


def make(name, games=4, **options):
    return gymnasium.make_vec(name, games, **{"level": MIXED, "threads": 2} | options)


def play(env, steps=60):
    """Mostly to the right, so that games end."""
    random = np.random.default_rng(0)
    return [env.step(np.where(random.random(env.num_envs) < 0.9, 1, 4)) for _ in range(steps)]


def same(one, other):
    return data_equivalence(plain(one), plain(other), exact=True)


def plain(value):
    match value:
        case dict():
            return {name: plain(part) for name, part in value.items()}
        case list() | tuple():
            return [plain(part) for part in value]
        case np.ndarray() if value.dtype == object:
            return plain(value.tolist())
    return value


@pytest.mark.parametrize(("name", "options"), KINDS)
def test_a_snapshot_goes_on_exactly_in_another_environment(name, options):
    env = make(name, **options)
    env.reset(seed=0)
    seen = play(env, 25)[-1][0]
    snapshot, future = env.dump_state(), play(env)
    assert any(step[2].any() for step in future)
    other = make(name, **options)
    assert same(other.load_state(snapshot)[0], seen)
    assert same(play(other), future)


@pytest.mark.parametrize("name", IDS)
def test_one_game_can_be_put_into_others_and_into_a_single_environment(name):
    env, single = make(name, level="1-1,lost-1-1"), gymnasium.make(name).unwrapped
    env.reset(seed=0)
    play(env, 10)
    untouched, lost = env.dump_state(0), env.dump_state(1)
    env.load_state(lost, games=[2, 3])
    assert (env.dump_state(0), env.dump_state(3)) == (untouched, lost)
    single.load_state(lost)
    assert [single.step(1)[1] for _ in range(20)] == [env.step([1] * 4)[1][3] for _ in range(20)]


def test_a_snapshot_that_does_not_fit_is_refused_and_changes_nothing():
    env, pixels = make(MARIO), make(MARIO, observation="pixels")
    env.reset(seed=0), pixels.reset(seed=0)
    good = env.dump_state()
    for snapshot, cause in [
        (b"", "not a snapshot"),
        ("game.state", "not a snapshot"),
        (good[:-9], "damaged"),
        (good[:900] + b"?" + good[901:], "damaged"),
        (good[:13] + b"\x09" + good[14:], "format 9"),
        (pixels.dump_state(), "another kind"),
        (env.dump_state([0, 1]), "holds 2 games"),
    ]:
        with pytest.raises(PicksetError, match=cause):
            env.load_state(snapshot)
    with pytest.raises(PicksetError, match="from 0 to 3"):
        env.dump_state(4)
    assert env.dump_state() == good


def test_pickled_environments_go_on_in_another_process_and_leave_torchs_threads_alone(tmp_path):
    envs = [make(name, **options) for name, options in KINDS]
    for env in envs:
        env.reset(seed=0)
    (tmp_path / "envs").write_bytes(pickle.dumps(envs))
    code = """import pickle, sys, torch
torch.set_num_threads(3)
for env in (envs := pickle.load(open(sys.argv[1], "rb"))):
    for _ in range(60):
        env.step([1] * 4)
sys.stdout.buffer.write(pickle.dumps((torch.get_num_threads(), [env.dump_state() for env in envs])))"""
    theirs = pickle.loads(subprocess.check_output([sys.executable, "-c", code, tmp_path / "envs"]))
    for env in envs:
        for _ in range(60):
            env.step([1] * 4)
    assert theirs == (3, [env.dump_state() for env in envs])


@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_gymnasiums_worker_processes_play_an_environment_that_was_already_reset(method):
    make(MARIO).reset()  # which starts threads
    single = gymnasium.make(MARIO, actions="simple")
    single.reset(seed=0)
    workers = AsyncVectorEnv([lambda: single], context=method)
    workers.reset(seed=0)
    assert [workers.step([1])[1][0] for _ in range(20)] == [single.step(1)[1] for _ in range(20)]
    workers.close()


@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_a_forked_child_steps_on_threads_of_its_own():
    env, context = make(MARIO, 16), multiprocessing.get_context("fork")
    env.reset(seed=0)
    here, there = context.Pipe()
    child = context.Process(target=lambda: there.send(play(env)[-1][1]), daemon=True)
    child.start()
    assert here.poll(60) and same(here.recv(), play(env)[-1][1])
    child.join()


@pytest.mark.parametrize(("name", "options"), KINDS)
def test_same_step_gives_what_next_step_gives_a_step_later(name, options):
    made = partial(make, name, 1, **options | {"level": "1-1"})
    early, late = made(autoreset_mode=AutoresetMode.SAME_STEP), made()
    assert (early.metadata["autoreset_mode"].name, late.metadata["autoreset_mode"].name) == ("SAME_STEP", "NEXT_STEP")
    early.reset(seed=0), late.reset(seed=0)
    endings = 0
    while endings < 2:
        (*ours, info), (*expected, expected_info) = early.step([1]), late.step([1])
        if expected[2][0] or expected[3][0]:
            endings += 1
            last = {key: part[0] for key, part in expected[0].items()} if name == MARIO else expected[0][0]
            assert same(info.pop("final_obs")[0], last) and same(info.pop("final_info"), expected_info)
            assert info.pop("_final_obs")[0] and info.pop("_final_info")[0]
            expected[0], *_, expected_info = late.step([1])
        assert same((ours, info), (expected, expected_info))


@pytest.mark.parametrize("name", IDS)
def test_the_level_option_holds_until_the_next_reset(name):
    for made in (partial(gymnasium.make, name), partial(make, name, 2)):
        env = made(level="1-1", render_mode="rgb_array")
        for options, level in ((None, "1-1"), ({"level": "lost-1-2"}, "lost-1-2"), ({}, "1-1")):
            expected = made(level=level, render_mode="rgb_array")
            assert same(env.reset(seed=0, options=options), expected.reset(seed=0))
            assert same(env.render(), expected.render())
        for options, cause in (({"level": "9-9"}, "no level"), ({"stage": "1-2"}, "not 'stage'")):
            with pytest.raises(PicksetError, match=cause):
                env.reset(options=options)


def test_levels_of_every_kind_play_in_one_batch_as_they_do_alone(tmp_path):
    write_level(generate(5), tmp_path / "mine.json")
    names = [*MIXED.split(","), str(tmp_path / "mine.json")]
    options = {"observation": "pixels", "actions": "simple"}
    together = make(MARIO, 5, level=",".join(names), **options)
    together.reset(seed=0)
    frames = [together.step([4] * 5)[0]["state"] for _ in range(40)][-1]
    for name, expected in zip(names, frames, strict=True):
        alone = make(MARIO, 1, level=name, **options)
        alone.reset(seed=0)
        assert same([alone.step([4])[0]["state"][0] for _ in range(40)][-1], expected)


@pytest.mark.parametrize("value", [-1, 10**30, 2.5, float("nan"), "3", [1, 2]])
@pytest.mark.parametrize("name", ["num_envs", "threads", "offer", "smallest_offer", "presses", "split_seed", "sticky"])
def test_a_bad_number_gets_a_message(name, value):
    with pytest.raises(PicksetError, match=name):
        gymnasium.make_vec(MARIO, **{name: value})


def test_numpy_scalars_count_as_numbers():
    numbers = {"threads": 2, "offer": 9, "smallest_offer": 5, "presses": 3, "split_seed": 1, "random_start": 4}
    ours, theirs = make(MARIO, **numbers), make(MARIO, np.int8(4), **{k: np.uint8(v) for k, v in numbers.items()})
    assert same(ours.reset(seed=1), theirs.reset(seed=np.int64(1)))
    for actions in ([0.5] * 4, [None] * 4, [0] * 3, [2**70] * 4):
        with pytest.raises(PicksetError, match="from 0 to 8"):
            ours.step(actions)
