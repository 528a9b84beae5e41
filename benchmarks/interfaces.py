"""Time each command, Python function and HTTP route on a small input and on ten times the usual one, with peak memory.

python benchmarks/interfaces.py TABLE [WORD]
TABLE is a match table of the usual size. WORD keeps only the interfaces whose name contains it. Needs Linux.
Commands start cold. Functions run in one process whose libraries are loaded, and their memory includes those.
`mario paper` and `buy reproduce` only repeat training and scoring, and `buy download` waits on the network.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import gymnasium
import numpy as np
import polars as pl

from pickset import rl
from pickset.buy import advise, evaluate, odds, predict, purchases, scout, team, train
from pickset.buy.importers.bulk import import_matches
from pickset.buy.question import Player
from pickset.buy.table import read_table
from pickset.mario import evaluation, sweep, training, video
from pickset.web.report import write_report

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from server_log import played_match

HERE = Path(__file__).parent.resolve()
GREY = {"observation": "grey", "frame_skip": 4}
# An interface is a command line or a function, then its small and its large input.
COMMANDS = (
    ("{}--help", "", "mario train "),
    ("mario train --out mario-{0} --steps {0}", 20_000, 1_000_000),
    ("mario evaluate --episodes {}", 10, 1000),
    ("mario play --out a.gif --level {}", "1-1", "8-1"),
    ("mario evaluate --agent zero-shot --level generated:7 --look-ahead --episodes {}", 1, 10),
    ("mario levels --seed 7 --out level.{}", "json", "png"),
    ("mario sweep --out sweep-{0} --steps 20000 --seeds {0}", "0", "0,1,2,3,4,5,6,7,8,9"),
    ("buy advise --side CT --money 4300{}", "", " --mate 9000:m4a4" * 4 + " --enemy 3000" * 5),
    ("buy team --side T {}", "4300", "9800:ak 2100 5200 4900 6000:awp"),
    ("buy items{}", "", " --json"),
    ("buy live-config --out cfg{}", "", " --host 192.168.1.20"),
    ("buy import {0} --out imported-{0}.csv", "small-logs", "large-logs"),
    ("buy review {} --out a.html", "small-logs/0.log", "large.csv"),
    ("buy season add {0} --season {0}.sqlite", "small-logs", "large-logs"),
    ("buy scout {} --team p011 --out scout.html", "small.csv", "large.csv"),
    ("buy odds {} --view own --out odds.csv", "small.csv", "large.csv"),
    ("buy predict {} --out a.csv", "small.csv", "large.csv"),
    ("buy evaluate {} --split all", "small.csv", "large.csv"),
    ("buy counts {}", "small.csv", "large.csv"),
    ("buy embeddings {} --out a.png", "small.csv", "large.csv"),
    ("buy train {0} --out train-{0} --steps 20", "small.csv", "large.csv"),
    ("buy fine-tune {0} --out tune-{0} --steps 20", "small.csv", "large.csv"),
)


def step_mario(games, name="Mario-v0", **options):
    env = gymnasium.make_vec(f"pickset.mario:{name}", num_envs=games, **options)
    env.reset(seed=0)
    for _ in range(100):
        env.step(np.zeros(games, int))


def pendulums(count):
    torques = np.linspace(-2, 2, 101)[:, None]
    return gymnasium.vector.SyncVectorEnv(
        [lambda: rl.ActionSet(gymnasium.make("Pendulum-v1"), torques, offer=8)] * count
    )


FUNCTIONS = {
    "Mario-v0, 100 steps of {} games": (step_mario, 1, 640),
    "ClassicMario-v0, 100 grey steps of {} games": (lambda n: step_mario(n, "ClassicMario-v0", **GREY), 1, 640),
    "mario train, {} steps": (lambda steps: training.train(f"m{steps}", steps=steps, quiet=True), 20_000, 200_000),
    "mario evaluate, {} episodes": (lambda count: evaluation.evaluate(episodes=count), 10, 1000),
    "mario play, {}": (lambda level: video.play(level=level, out="b.gif"), "1-1", "8-1"),
    "mario sweep, {} runs": (lambda n: sweep.sweep(f"s{n}", seeds=range(n), steps=20_000, quiet=True), 1, 10),
    "rl train, {} steps": (lambda n: rl.train(pendulums(16), f"r{n}", steps=n, quiet=True), 2000, 20_000),
    "rl evaluate, {} episodes": (lambda count: rl.evaluate(rl.load_agent("r2000"), pendulums(count)), 10, 500),
    "buy advise, {} mates": (lambda n: advise.advise("CT", Player(4300), mates=[Player(9000)] * n), 0, 4),
    "buy advise_team, {} players": (lambda n: team.advise_team("T", [Player(9000), *[Player(2000)] * 4][:n]), 1, 5),
    "buy import_matches, {}": (
        lambda folder: import_matches([Path(folder)], Path(f"{folder}.csv")),
        "small-logs",
        "large-logs",
    ),
    "buy read_table, {}": (read_table, "small.csv", "large.csv"),
    "buy write_report, {}": (lambda file: write_report(Path(file), Path("b.html")), "small-logs/0.log", "large.csv"),
    "buy odds, {}": (lambda table: odds.odds(table, view="own"), "small.csv", "large.csv"),
    "buy scout, {}": (lambda table: scout.scout("p011", table), "small.csv", "large.csv"),
    "buy write_predictions, {}": (lambda table: predict.write_predictions(table, "b.csv"), "small.csv", "large.csv"),
    "buy evaluate, {}": (lambda table: evaluate.evaluate(table, split="all"), "small.csv", "large.csv"),
    "buy purchase_counts, {}": (purchases.purchase_counts, "small.csv", "large.csv"),
    "buy train, {}": (lambda table: train.train(table, f"t-{table}", steps=20), "small.csv", "large.csv"),
    "buy fine_tune, {}": (lambda table: train.fine_tune(table, f"f-{table}", steps=20), "small.csv", "large.csv"),
    "buy draw_embeddings, {}": (lambda table: purchases.draw_embeddings(table, "b.png"), "small.csv", "large.csv"),
}


def write_inputs(usual):
    usual.filter(pl.col("match").is_in(usual["match"].unique(maintain_order=True)[:12].to_list())).drop(
        "split", strict=False
    ).write_csv("small.csv")
    pl.concat(usual.with_columns(pl.col("match") + f"-{copy}") for copy in range(10)).write_csv("large.csv")
    for folder, count in (("small-logs", 1), ("large-logs", 100)):
        Path(folder).mkdir()
        for at in range(count):
            Path(folder, f"{at}.log").write_bytes(played_match(24, first_account=100 * (at + 1)).bytes())


def command(line):
    # A small parent in between: a child starts with its parent's peak memory.
    measure = "import os, sys; print(*(lambda _, s, r: (s, r.ru_maxrss))(*os.wait4(os.spawnv(1, sys.argv[1], sys.argv[1:]), 0)))"  # noqa: E501
    began = time.perf_counter()
    arguments = [sys.executable, "-S", "-c", measure, sys.executable, "-m", "pickset", *line.split()]
    done = subprocess.run(arguments, capture_output=True, text=True, check=True)
    status, peak = map(int, done.stdout.splitlines()[-1].split())
    assert not status, done.stderr
    return time.perf_counter() - began, peak


def function(call, size):
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    began = time.perf_counter()
    call(size)
    return time.perf_counter() - began, int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def row(name, measured):
    print(
        f"| {name} | {' | '.join(f'{seconds:.3f} s | {peak // 1000} MB' for seconds, peak in measured)} |", flush=True
    )


def main(table, word=""):
    usual = pl.read_csv(table, infer_schema=False)
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ["PICKSET_CONFIG"] = scratch  # or live-config would replace the real token
        write_inputs(usual)
        print("| Interface | Small | | Large | |\n|---|---|---|---|---|")
        for line, *sizes in COMMANDS:
            if word in f"command {line}":
                row(f"`{line.format('…')}`", [command(line.format(size)) for size in sizes])
        step_mario(16), step_mario(1, "ClassicMario-v0", **GREY), advise.advise("T", Player(800))  # load and compile
        for name, (call, *sizes) in FUNCTIONS.items():
            if word in f"function {name}":
                row(name.format(" and ".join(map(str, sizes))), [function(call, size) for size in sizes])
        os.chdir(HERE)
    if word in "routes":
        subprocess.run([sys.executable, "web_routes.py"], check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
