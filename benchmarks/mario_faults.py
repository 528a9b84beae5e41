"""Kill training and a sweep at 20 random moments each, refuse their writes, and damage what they stored.

python benchmarks/mario_faults.py [SMALL_DISK]
SMALL_DISK is an empty folder on a file system of about 20 MB, which is then really filled. Needs Linux or macOS.
"""

import json
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from pickset.runs.files import PARTIAL_PREFIX
from pickset.runs.tensors import load_arrays

PICKSET = [sys.executable, "-m", "pickset", "mario"]
# Saves come several times a second, so that kills land in them.
OFTEN = ["--set", "games=16", "--set", "validation_episodes=1", "--set", "learner.validate_every=2048"]
chance = random.Random(0)


def start(*arguments):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return subprocess.Popen([*PICKSET, *map(str, arguments), *OFTEN], start_new_session=True, **quiet)


def say(title, *arguments):
    done = subprocess.run([*PICKSET, *map(str, arguments)], capture_output=True, text=True, check=False)
    assert "Traceback" not in done.stderr, done.stderr
    print(f"{title}: exit {done.returncode}. {(done.stderr if done.returncode else done.stdout).splitlines()[-1]}")
    return done.returncode


def saved_steps(out):
    """Reads every stored file, which fails unless each is whole."""
    steps = {}
    for path in out.rglob("[!.]*"):
        if path.suffix == ".safetensors":
            note = load_arrays(path)[1]
            if path.stem == "checkpoint":
                steps[path.parent] = note["counts"][0]
        elif path.suffix in (".json", ".jsonl"):
            for text in path.read_text().splitlines() if path.suffix == ".jsonl" else [path.read_text()]:
                json.loads(text)
    return steps


def wait_for_a_write(out, process):
    old = set(out.rglob(f"{PARTIAL_PREFIX}*"))
    while process.poll() is None and set(out.rglob(f"{PARTIAL_PREFIX}*")) <= old:
        time.sleep(0.001)


def kill_twenty_times(out, *arguments):
    before, seen = {}, Counter()
    for attempt in range(20):
        process = start(*arguments, "--out", out)
        wait_for_a_write(out, process)
        time.sleep(chance.uniform(0, 0.6))
        if attempt % 2:
            wait_for_a_write(out, process)
        seen["killed"] += process.poll() is None
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        now = saved_steps(out)
        assert all(now[folder] >= steps for folder, steps in before.items())
        before = now
        seen["in the middle of a write"] += any(out.rglob(f"{PARTIAL_PREFIX}*"))
    print(f"{arguments[0]}: {dict(seen)}; every file whole, no saved step lost; steps {list(before.values())}")


with tempfile.TemporaryDirectory() as scratch:
    run, sweep = Path(scratch, "run"), Path(scratch, "sweep")
    kill_twenty_times(run, "train", "--steps", 10**7)
    again = ["train", "--steps", saved_steps(run)[run] + 4096, *OFTEN, "--out"]
    assert not say("The same command goes on", *again, run)
    grid = ["sweep", "--seeds", "0,1,2,3", "--steps", 60_000, "--workers", 1]
    kill_twenty_times(sweep, *grid)
    assert not say("The sweep goes on", *grid, *OFTEN, "--out", sweep)

    first = start("train", "--steps", 10**7, "--out", run)
    wait_for_a_write(run, first)
    assert say("A second run in the folder", *again, run)
    first.kill()
    first.wait()

    if sys.argv[1:]:
        small = Path(shutil.copytree(run, Path(sys.argv[1], "run")))
        kept, filler = saved_steps(small), small.with_name("filler")
        filler.write_bytes(bytes(shutil.disk_usage(small).free - 50_000))
        more = ["train", "--steps", kept[small] + 4096, *OFTEN, "--out", small]
        assert say("A full disk", *more) and saved_steps(small) == kept
        filler.unlink()
        assert not say("With room again", *more)

    for name, command in (("checkpoint", [*again, run]), ("weights", ["evaluate", run])):
        path = run / f"{name}.safetensors"
        content = bytearray(path.read_bytes())
        content[len(content) // 2] ^= 1
        path.write_bytes(content)
        assert say(f"One bit changed in the {name}", *command)
