"""Tell whether an environment is the one that a run began with. Equal spaces do not show it, so it is played."""

import numpy as np
from gymnasium.vector import AsyncVectorEnv, SyncVectorEnv, VectorEnv

from pickset.rl.agent import WEIGHTS
from pickset.rl.form import first_action
from pickset.runs.directory import Run
from pickset.runs.tensors import Arrays

_FILE = "environment"
_STEPS, _ENVIRONMENTS = 100, 4
_OF_SIZE, _OF_RANGE = 1e-6, 1e-4  # differences that are let pass, since another machine may round differently


def note_environment(run: Run, env: VectorEnv) -> None:
    """Store what `env` is like, unless the run has trained in one that is noted."""
    if not _is_noted(run):
        run.save(_FILE, _steady_trace(env), _names(env))


def differences(run: Run, env: VectorEnv) -> list[str]:
    """How `env` differs from the environment that `run` has trained in."""
    if not _is_noted(run):
        return []
    (stored, stored_names), names = run.load(_FILE), _names(env)
    found = [f"its {key} was {stored_names[key]}, not {names[key]}" for key in _changed(stored_names, names)]
    comparable = stored_names.get("count") == names.get("count")
    if comparable and _unlike(stored, _trace(env)) and (parts := _unlike(stored, _steady_trace(env))):
        found.append(f"the same seed and actions gave other {' and '.join(parts)}")
    return found


def _is_noted(run: Run) -> bool:
    return run.has(_FILE) and (run.path / WEIGHTS).exists()


def _changed(stored: dict[str, object], now: dict[str, object]) -> list[str]:
    return [key for key in stored if key != "count" and key in now and stored[key] != now[key]]


def _names(env: VectorEnv) -> dict[str, object]:
    """What Gymnasium's registry says of it. Of a native vector environment also the count, which may shape its play."""
    inner, names = env.unwrapped, {}
    if isinstance(inner, SyncVectorEnv | AsyncVectorEnv):
        spec = inner.get_attr("spec")[0]
    else:
        spec, names = inner.spec, {"count": env.num_envs}
    if spec is None:
        return dict(names)
    plain = {key: repr(value) for key, value in spec.kwargs.items() if isinstance(value, int | float | str)}
    plain = {key: value for key, value in plain.items() if key not in ("num_envs", "threads", "render_mode")}
    return names | plain | {"id": spec.id, "time limit": spec.max_episode_steps}


def _unlike(stored: Arrays, trace: Arrays) -> list[str]:
    return [part for part, values in trace.items() if part in stored and not _alike(stored[part], values)]


def _steady_trace(env: VectorEnv) -> Arrays:
    """The parts of a trace that come out the same twice. The others tell nothing, as where `seed` is ignored."""
    trace, again = _trace(env), _trace(env)
    return {part: values for part, values in trace.items() if _alike(values, again[part])}


def _trace(env: VectorEnv) -> Arrays:
    """One number for each part of each step of seeded random play, in the first few environments: steps x those."""
    first, random, steps = first_action(env), np.random.default_rng(0), []
    observation, _ = env.reset(seed=0)
    for _ in range(_STEPS):
        allowed = np.asarray(observation["mask"], bool)
        slots = (allowed + random.random(allowed.shape[1])).argmax(1)
        observation, reward, terminated, truncated, _ = env.step(slots + first)
        parts = {"states": observation["state"], "offers": observation["actions"], "masks": observation["mask"]}
        parts |= {"rewards": reward, "endings": terminated + 2 * truncated}
        steps.append({name: _digest(values[:_ENVIRONMENTS]) for name, values in parts.items()})
    return {name: np.stack([step[name] for step in steps]) for name in steps[0]}


def _digest(values: np.ndarray) -> np.ndarray:
    flat = np.nan_to_num(np.reshape(values, (len(values), -1)).astype(float), posinf=0, neginf=0)
    return flat @ np.linspace(1, 2, flat.shape[1])


def _alike(first: np.ndarray, second: np.ndarray) -> bool:
    count = min(first.shape[1], second.shape[1])
    first, second = first[:, :count], second[:, :count]
    return np.allclose(first, second, rtol=_OF_SIZE, atol=_OF_RANGE * np.ptp(first))
