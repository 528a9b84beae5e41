from dataclasses import replace

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium.spaces import Box, Discrete
from gymnasium.utils.env_checker import check_env
from toy import QUICK, STRIDES, Line, line

from pickset import rl
from pickset.errors import PicksetError
from pickset.rl.evaluation import RandomPolicy, wilson_interval
from pickset.runs.directory import open_run

VARIANTS = {
    "double": {},
    "whitened, 3 steps": {"whiten": True, "n_steps": 3},
    "entropy": {"entropy": 0.02},
    "munchausen": {"entropy": 0.02, "munchausen": 0.9},
    "recurrent, 3 steps": {"network": rl.NetworkSettings(state_layers=(32,), recurrent=16), "n_steps": 3},
    "recurrent head": {"network": rl.NetworkSettings(state_layers=(32,), recurrent=16, head_layers=(32, 32))},
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_it_learns_to_use_actions_that_it_never_trained_on(tmp_path, variant):
    settings = replace(QUICK, **VARIANTS[variant])
    agent = rl.train(line(), tmp_path, settings, validation_env=line("validation"), steps=10_000, quiet=True)
    test = line("test", 64)
    assert rl.evaluate(agent, test).returns.mean() > -2
    assert rl.evaluate(RandomPolicy(), test).returns.mean() < -6
    assert (tmp_path / "curves.png").stat().st_size > 1000


def test_the_same_seed_gives_the_same_weights(tmp_path):
    def weights(name, seed):
        return rl.train(line(), tmp_path / name, QUICK, steps=800, seed=seed, quiet=True).network.from_state.weight

    assert torch.equal(weights("a", 1), weights("b", 1))
    assert not torch.equal(weights("a", 1), weights("c", 2))


def test_an_environment_that_reuses_its_arrays_teaches_the_same(tmp_path):
    first, second = (rl.train(line(copy=copy), tmp_path / f"{copy}", QUICK, steps=400, quiet=True) for copy in (1, 0))
    assert torch.equal(first.network.from_state.weight, second.network.from_state.weight)


def test_each_autoreset_mode_is_served_or_refused(tmp_path):
    usual, early = (rl.evaluate(RandomPolicy(), line(autoreset_mode=mode)) for mode in ("NextStep", "SameStep"))
    assert np.array_equal(usual.returns, early.returns) and np.array_equal(usual.info["place"], early.info["place"])
    with pytest.raises(PicksetError, match="autoreset"):
        rl.evaluate(RandomPolicy(), line(autoreset_mode="Disabled"))
    with pytest.raises(PicksetError, match="NEXT_STEP"):
        rl.train(line(autoreset_mode="SameStep"), tmp_path, steps=100)


@pytest.mark.parametrize("space", [Discrete(3, start=-1), Box(0, 9, (2, 2), np.int64)])
def test_the_wrapped_environment_gets_actions_of_its_own_space(space):
    (env := Line()).action_space = space
    assert all(action in space for action in rl.ActionSet(env, np.eye(3, 4)).actions)
    with pytest.raises(PicksetError, match="Give `actions`"):
        rl.ActionSet(env, np.eye(5))


def test_a_run_goes_on_and_never_replaces_a_different_one(tmp_path):
    for steps in (2_000, 2_000, 4_000):
        rl.train(line(), tmp_path, QUICK, steps=steps, quiet=True)
    assert [row["steps"] for row in open_run(tmp_path).metrics()] == [2_000, 4_000]
    with pytest.raises(PicksetError, match="its seed is 0, not 1"):
        rl.train(line(), tmp_path, QUICK, steps=6_000, seed=1)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
def test_it_learns_on_a_gpu_and_plays_on_the_processor(tmp_path):
    rl.train(line(), tmp_path, replace(QUICK, whiten=True), steps=10_000, device="cuda", quiet=True)
    assert rl.evaluate(rl.load_agent(tmp_path), line("test", 64)).returns.mean() > -2


def test_the_wrapper_passes_gymnasiums_checker():
    with pytest.warns(UserWarning, match="unwrapped"):
        check_env(rl.ActionSet(Line(), STRIDES, offer=5), skip_render_check=True)


def test_a_mask_in_the_info_is_obeyed(tmp_path):
    name = next(name for name in gymnasium.registry if name.startswith("Taxi"))
    env = gymnasium.vector.SyncVectorEnv([lambda: rl.ActionSet(gymnasium.make(name), np.eye(6))] * 8)
    player = rl.Player(rl.train(env, tmp_path, QUICK, steps=400, quiet=True), 8)
    observation, _ = env.reset(seed=0)
    assert not observation["mask"].all()
    assert observation["mask"][np.arange(8), player.act(observation, np.ones(8, bool))].all()


def test_an_environment_of_another_form_is_refused_before_anything_is_written(tmp_path):
    with pytest.raises(PicksetError, match="ActionSet"):
        rl.train(gymnasium.make_vec("CartPole-v1", 2), tmp_path / "run", steps=100)
    assert not (tmp_path / "run").exists()


def test_wilson_interval():
    assert wilson_interval(95, 100) == pytest.approx((0.8882, 0.9785), abs=1e-4)


def test_large_rewards_are_learned_as_well_as_small_ones(tmp_path):
    env = gymnasium.wrappers.vector.TransformReward(line(), lambda reward: reward * 1000)
    for steps in (4_000, 10_000):  # the scale lasts through a resume
        agent = rl.train(env, tmp_path, QUICK, steps=steps, quiet=True)
    assert rl.evaluate(agent, line("test", 64)).returns.mean() > -2
    assert open_run(tmp_path).metrics()[-1]["train_return"] < -500
