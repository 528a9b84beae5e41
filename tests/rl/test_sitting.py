"""What a run folder goes through: resumes, faults and signals."""

import signal
from dataclasses import replace

import gymnasium
import numpy as np
import pytest
import torch
from toy import LEARNERS, QUICK, Doors, line

from pickset import rl
from pickset.errors import PicksetError
from pickset.rl import sitting
from pickset.runs.directory import open_run

OFTEN = replace(QUICK, validate_every=320, steps_per_update=160)


@pytest.fixture(autouse=True)
def no_curves(monkeypatch):
    monkeypatch.setattr(sitting.Sitting, "_draw", lambda *_: None)  # most of these short runs' time


def train(env, out, settings=OFTEN, steps=640, **options):
    return rl.train(env, out, settings, steps=steps, quiet=True, **options)


def steps_of(folder):
    return [row["steps"] for row in open_run(folder).metrics()]


def stored(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


class Faulty(Doors):
    """From the fifteenth step of training, whose seed is never 0, each result goes through `fault`."""

    def __init__(self, fault):
        super().__init__()
        self.fault = fault

    def reset(self, *, seed=None, options=None):
        self.left = 14 if seed else np.inf
        return super().reset(seed=seed)

    def step(self, actions):
        result, self.left = super().step(actions), self.left - 1
        if self.left < 0:
            self.fault(*result[:2])
        return result


def test_an_exception_in_the_environment_saves_and_the_run_goes_on(tmp_path):
    with pytest.raises(ZeroDivisionError):
        train(Faulty(lambda *_: 1 / 0), tmp_path)
    assert rl.load_agent(tmp_path).note["steps"] == 14 * 32
    train(Doors(), tmp_path)
    assert steps_of(tmp_path) == [320, 14 * 32, 640]


def test_sigterm_saves_and_then_takes_its_course(tmp_path):
    saved_by_then = []
    before = signal.signal(signal.SIGTERM, lambda *_: saved_by_then.append(steps_of(tmp_path)))
    try:
        train(Faulty(lambda *_: signal.raise_signal(signal.SIGTERM)), tmp_path)
    finally:
        signal.signal(signal.SIGTERM, before)
    assert saved_by_then == [[320, 15 * 32]]


@pytest.mark.parametrize("part", ["reward", "state", "actions"])
@pytest.mark.parametrize("learner", LEARNERS)
def test_a_nan_stops_with_its_cause_and_leaves_a_finite_agent(tmp_path, learner, part):
    env = Faulty(lambda observation, reward: (observation | {"reward": reward})[part][3:4].fill(np.nan))
    with pytest.raises(PicksetError, match=f"{part}.*NaN|NaN.*{part}"):
        train(env, tmp_path, LEARNERS[learner])
    assert all(weight.isfinite().all() for weight in rl.load_agent(tmp_path).network.parameters())


def test_a_run_that_diverges_leaves_its_files_alone(tmp_path, monkeypatch):
    train(Doors(), tmp_path)
    before = stored(tmp_path)
    monkeypatch.setattr("pickset.rl.dqn.DQN.loss", lambda *_: torch.tensor(np.nan))
    with pytest.raises(PicksetError, match="diverged"):
        train(Doors(), tmp_path, steps=2000)
    assert stored(tmp_path) == before


def test_an_agent_without_a_checkpoint_is_not_replaced_but_can_be_started_from(tmp_path):
    first = train(Doors(), old := tmp_path / "old")
    (old / "checkpoint.safetensors").unlink()
    before = stored(old)
    with pytest.raises(PicksetError, match="no checkpoint"):
        train(Doors(), old, steps=2000)
    assert stored(old) == before
    second = train(Doors(), tmp_path / "new", steps=32, start_from=old, seed=1)
    torch.testing.assert_close(second.network.state_dict(), first.network.state_dict())
    with pytest.raises(PicksetError, match="to start from has description_size 2"):
        train(Doors(size=3), tmp_path / "other", start_from=first)


def pendulums(**options):
    return gymnasium.vector.SyncVectorEnv([lambda: rl.ActionSet(gymnasium.make("Pendulum-v1", **options), [-2, 2])])


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        (Doors, lambda: Doors(reward=(-1, 0)), "other rewards"),
        (lambda: line(count=2), lambda: line("test", 2), "offers"),
        (pendulums, lambda: pendulums(max_episode_steps=500), "time limit was 200"),
    ],
)
def test_a_folder_is_not_resumed_for_another_environment(tmp_path, first, second, cause):
    train(first(), tmp_path, steps=32)
    with pytest.raises(PicksetError, match=f"different environment.*{cause}"):
        train(second(), tmp_path, steps=32)
    train(second(), tmp_path, steps=64, force=True)
    assert steps_of(tmp_path) == [64]


def test_more_environments_or_one_that_ignores_its_seed_are_the_same(tmp_path):
    class Unseeded(Doors):
        def reset(self, *, seed=None, options=None):
            return super().reset()

    for name, makers in {"count": (lambda: line(count=2), lambda: line(count=8)), "seed": [Unseeded] * 2}.items():
        for steps, make in zip((32, 64), makers, strict=True):
            train(make(), tmp_path / name, steps=steps)
        assert steps_of(tmp_path / name) == [32, 64]


def test_validation_that_is_added_later_chooses_the_agent(tmp_path):
    train(Doors(), tmp_path)
    agent = train(Doors(), tmp_path, steps=3200, validation_env=Doors(100))
    returns = [row.get("validation_return", -np.inf) for row in open_run(tmp_path).metrics()]
    assert agent.note["steps"] > 640
    assert agent.note["validation_return"] == max(returns) > returns[1] > -np.inf


@pytest.mark.parametrize("learner", LEARNERS)
def test_sittings_shorter_than_the_warm_up_or_a_rollout_add_up(tmp_path, learner):
    settings = replace(QUICK, warm_up=1000) if learner == "dqn" else LEARNERS[learner]
    for steps in range(384, 6000, 384):
        agent = train(Doors(), tmp_path, settings, steps)
    assert rl.evaluate(agent, Doors(200)).returns.mean() > -1.2  # random play gets -2


def test_a_validation_episode_that_never_ends_is_cut_or_given_up(tmp_path, monkeypatch):
    endless = {"env": Doors(), "settings": OFTEN, "validation_env": Doors(ending=None, reward=(0, 1)), "quiet": True}
    assert rl.train(out=tmp_path / "a", steps=32, validation_steps=7, **endless).note["validation_return"] == 7
    monkeypatch.setattr(sitting, "_GRACE", 0)
    assert "score" not in rl.train(out=tmp_path / "b", minutes=0.001, validation_steps=10**12, **endless).note


def test_a_callback_sees_each_row_and_can_stop_the_run_and_tensorboard_has_the_rows(tmp_path):
    events = pytest.importorskip("tensorboard.backend.event_processing.event_accumulator")
    seen = []

    def callback(row, agent):
        seen.append((row["steps"], pytest.approx(row["train_return"])))
        return np.bool(row["steps"] < 960)

    train(Doors(), tmp_path, steps=10**6, callback=callback, tensorboard=True)
    assert steps_of(tmp_path) == [320, 640, 960]
    logged = events.EventAccumulator(str(tmp_path / "tensorboard")).Reload().Scalars("train_return")
    assert [(event.step, event.value) for event in logged] == seen


def test_several_seeds_give_an_interval(tmp_path):
    result = rl.train_seeds(Doors(), tmp_path, OFTEN, test_env=Doors(), seeds=np.arange(2), steps=320, quiet=True)
    first, second = result.returns.values()
    half = 12.706 * abs(first - second) / 2  # Student's t for two values
    assert first != second
    assert result.interval == pytest.approx((result.mean - half, result.mean + half), rel=1e-3)
    assert steps_of(tmp_path / "seed-1") == [320]


def test_numpys_numbers_and_torchs_devices_are_accepted_and_read_back(tmp_path):
    network = rl.NetworkSettings(state_layers=np.array([8]), layer_norm=np.True_)
    settings = rl.LearnerSettings(network, discount=np.float32(0.5), validate_every=1e4, batch_size=np.int64(4))
    for steps in (np.int16(32), 64.0):
        train(Doors(), tmp_path, settings, steps, seed=np.uint8(3), device=torch.device("cpu"))
    assert steps_of(tmp_path) == [32, 64]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"steps": -1}, "steps must be"),
        ({"steps": 10**400}, "steps must be"),
        ({"seed": -1}, "seed must be"),
        ({"device": "cuda:99"}, "CUDA|cuda"),
        ({"device": "tpu"}, "no device"),
        ({"settings": {"discount": 0.5}}, "LearnerSettings"),
        ({"callback": 3}, "callback"),
        ({"validation_env": Doors(size=3)}, "sizes"),
        ({"validation_env": gymnasium.make("CartPole-v1")}, "vector environment"),
    ],
)
def test_bad_arguments_are_refused_before_anything_is_written(tmp_path, options, cause):
    with pytest.raises(PicksetError, match=cause):
        train(Doors(), tmp_path / "run", **options)
    assert not (tmp_path / "run").exists()
