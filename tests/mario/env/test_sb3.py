import gymnasium
import numpy as np
import pytest

pytest.importorskip("stable_baselines3")
from stable_baselines3 import PPO
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import VecFrameStack, VecNormalize

from pickset.compute.threads import limited
from pickset.mario.env.sb3 import MarioVecEnv

CLASSIC = "pickset.mario:ClassicMario-v0"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("options", [{}, {"observation": "grey", "frame_stack": 4}, {"observation": "tiles"}])
def test_its_checker_passes(options):
    check_env(gymnasium.make(CLASSIC, **options))


def test_it_gives_what_its_own_wrappers_make_of_single_games():
    options = {"observation": "tiles", "frame_skip": 8}
    native, stitched = MarioVecEnv(2, **options), make_vec_env(lambda: gymnasium.make(CLASSIC, **options), 2)
    np.testing.assert_equal(native.reset(), stitched.reset())
    endings = 0
    for _ in range(45):
        ours, theirs = native.step(np.array([1, 3])), stitched.step(np.array([1, 3]))
        for info in (*ours[3], *theirs[3]):
            endings += info.get("episode", {}).pop("t", None) is not None
        np.testing.assert_equal((ours, native.reset_infos), (theirs, stitched.reset_infos))
    assert endings >= 8


def test_ppo_learns_to_run_to_the_right():
    def reward_a_step(model):
        observation, rewards = env.reset(), []
        for _ in range(40):
            observation = env.step(model.predict(observation)[0])[0]
            rewards.append(env.get_original_reward())
        return np.mean(rewards)

    env = VecNormalize(MarioVecEnv(32, actions="complex", observation="tiles", frame_skip=4, threads=1))
    with limited(1):
        model = PPO("MlpPolicy", env, 1e-3, n_steps=32, batch_size=256, n_epochs=4, gamma=0.9, seed=0, device="cpu")
        before, after = reward_a_step(model), reward_a_step(model.learn(12_000))
    assert before < 1.5 and after > 3


def test_a_convolutional_policy_takes_its_grey_frames():
    env = VecFrameStack(MarioVecEnv(2, observation="grey", frame_skip=4), 4)
    env.set_options({"level": "1-2"})
    with limited(1):
        model = PPO("CnnPolicy", env, n_steps=4, batch_size=8, n_epochs=1, device="cpu").learn(8)
    assert model.observation_space.shape == (4, 84, 84)
    assert [info["stage"] for info in env.unwrapped.reset_infos] == [2, 2]
    assert [memory.shape for memory in env.get_attr("ram")] == [(2048,)] * 2
