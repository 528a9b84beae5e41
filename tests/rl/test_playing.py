"""Playing an agent, and the offers that it is given."""

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import SyncVectorEnv
from toy import Doors, Line, line

from pickset import rl
from pickset.errors import PicksetError
from pickset.rl import evaluation
from pickset.rl.evaluation import RandomPolicy
from pickset.rl.intervals import mean_interval
from pickset.rl.networks import QNetwork


@pytest.mark.parametrize("memory", [0, 4])
def test_one_observation_is_played_as_in_a_batch(tmp_path, memory):
    rl.Agent(QNetwork(rl.NetworkSettings(recurrent=memory), (2,), 2), first_action=1).save(tmp_path / "agent")
    agent, env = rl.Agent.load(tmp_path / "agent"), Doors(1, first=1)
    player, (batch, _) = rl.Player(agent), env.reset(seed=0)
    for step in range(12):
        one = {name: part[0].tolist() for name, part in batch.items()}
        action = agent.act(one, starting=step % 4 == 0) if memory else agent.act(one)
        assert action == 1 + player.act(batch, np.array([step % 4 == 0]))[0]
        batch, *_ = env.step(np.array([action]))
    with pytest.raises(PicksetError, match="memory" if memory else "one observation"):
        agent.act(batch)


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_nested_info_is_kept(mode):
    def make(length):
        env = gymnasium.wrappers.RecordEpisodeStatistics(gymnasium.wrappers.TimeLimit(Line(), length))
        return lambda: rl.ActionSet(env, [-1, 1])

    played = rl.evaluate(RandomPolicy(), SyncVectorEnv([make(2), make(5)], autoreset_mode=mode))
    assert played.info["episode"]["l"].tolist() == [2, 5]
    assert played.info["episode"]["r"] == pytest.approx(played.returns)


def test_an_environment_is_asked_its_own_autoreset_mode(tmp_path):
    env = line(count=2, autoreset_mode="SameStep")
    env.metadata["autoreset_mode"] = gymnasium.vector.AutoresetMode.NEXT_STEP  # as when another shares the dict
    with pytest.raises(PicksetError, match="NEXT_STEP"):
        rl.train(env, tmp_path, steps=10)


def test_a_masked_action_is_never_played():
    class Stubborn:
        def act(self, observation, starting, wanted):
            return observation["mask"].argmin(1)

    with pytest.raises(PicksetError, match="masked"):
        rl.evaluate(Stubborn(), Doors())


def test_an_endless_episode_needs_a_limit(monkeypatch):
    monkeypatch.setattr(evaluation, "ENDLESS", 20)
    assert rl.evaluate(RandomPolicy(), Doors(2, ending=None), max_steps=30).lengths.tolist() == [30, 30]
    with pytest.raises(PicksetError, match="max_steps"):
        rl.evaluate(RandomPolicy(), Doors(2, ending=None))


class OneLegal(gymnasium.Env):
    """Tells its mask as sb3-contrib's environments do."""

    observation_space, action_space = gymnasium.spaces.Discrete(20), gymnasium.spaces.Discrete(20, start=5)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.legal = self.np_random.integers(20)
        return self.legal, {}

    def step(self, action):
        assert action == 5 + self.legal
        return self.reset()[0], 0.0, False, False, {}

    def action_masks(self):
        return [action == self.legal for action in range(20)]


def test_an_offer_holds_a_legal_action_whenever_there_is_one():
    env = rl.ActionSet(gymnasium.wrappers.TimeLimit(OneLegal(), 99), np.eye(20), np.arange(24, 4, -1), offer=3)
    observation, _ = env.reset(seed=0)
    for _ in range(50):
        assert env.action_masks().tolist() == observation["mask"].tolist()
        (slot,) = np.flatnonzero(observation["mask"])
        observation, *_ = env.step(slot)


@pytest.mark.parametrize("options", [{"rows": [-1]}, {"rows": [2]}, {"rows": []}, {"offer": 0}, {"offer": 1.5}])
def test_rows_and_offers_that_are_not_in_the_table_are_refused(options):
    with pytest.raises(PicksetError, match=next(iter(options))):
        rl.ActionSet(Line(), [-1, 1], **options)


@pytest.mark.parametrize(("count", "t"), [(2, 12.706), (5, 2.776), (31, 2.042)])
def test_the_interval_of_a_mean_agrees_with_students_table(count, t):
    values = np.arange(count)
    assert mean_interval(values)[1] - values.mean() == pytest.approx(t * values.std(ddof=1) / count**0.5, rel=1e-3)
