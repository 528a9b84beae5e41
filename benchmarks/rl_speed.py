"""Steps a second of both learners on Mario, playing and learning included, on one thread and on two.

Each has its preset's settings and environment, on level 1-1 without the restarts of practice. The median turn counts.
"""

import statistics
import time

from pickset.compute.threads import limited
from pickset.mario.agents.presets import make_settings
from pickset.mario.training.loop import training_env
from pickset.rl.dqn import DQN
from pickset.rl.ppo import PPO

TURNS, STEPS = 5, 65_536  # two whole rollouts of PPO


def steps_a_second(learner):
    """By the clock, and for each second of processor time."""
    by_clock, by_processor = [], []
    learner.start()
    learner.advance()
    for _ in range(1 + TURNS):  # the first warms up
        goal, clock, processor = learner.steps + STEPS, time.perf_counter(), time.process_time()
        while learner.steps < goal:
            learner.advance()
        by_clock.append(STEPS / (time.perf_counter() - clock))
        by_processor.append(STEPS / (time.process_time() - processor))
    return statistics.median(by_clock[1:]), statistics.median(by_processor[1:])


def report(name, preset, threads):
    settings = make_settings(preset, {"level": "1-1"})
    env = training_env(settings, threads=threads)
    with limited(threads):
        clock, processor = steps_a_second(PPO(env, settings.ppo) if name == "PPO" else DQN(env, settings.learner))
    print(f"{name}, {preset}, threads={threads}: {clock:,.0f} steps a second, {processor:,.0f} a CPU second")


if __name__ == "__main__":
    for threads in (1, 2):
        for learner, preset in (("DQN", "default"), ("PPO", "default"), ("PPO", "zero-shot")):
            report(learner, preset, threads)
