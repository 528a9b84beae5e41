"""Every command that writes, aimed at every kind of thing that a user may have there."""

import shutil
import tempfile
from pathlib import Path

import pytest
from cli_runner import commands, run
from hypothesis import given, settings
from hypothesis import strategies as st
from server_log import played_match

STORED = Path(__file__).parents[1] / "stored"
# Each command's arguments, and the names that it would write: a file's, or those inside a folder.
FILES = {
    "mario play": ("", "out.gif"),
    "mario levels": ("--seed 1", "out.png out.json"),
    "buy predict": ("{table}", "out.csv out.parquet"),
    "buy odds": ("{table}", "out.csv"),
    "buy embeddings": ("{table}", "out.png"),
    "buy import": ("{log}", "out.csv out.parquet out.log"),
    "buy download": ("", "out.csv"),
    "buy live-config": ("", "gamestate_integration_pickset.cfg"),
    "buy review": ("{log}", "out.html"),
    "buy scout": ("{table} --team A", "out.html"),
    "buy season export": ("--season {season}", "out.csv"),
}
RUN_FILES = "run.json weights.safetensors model.safetensors metrics.jsonl curves.png notes.txt"
FOLDERS = {
    "mario train": ("--steps 1000", RUN_FILES),
    "mario sweep": ("--steps 1000 --workers 1", "results.csv results.png"),
    "mario paper": ("--steps 100 --workers 1", "figure3.png figure4.png"),
    "buy train": ("{table} --steps 1", RUN_FILES),
    "buy fine-tune": ("{table} --steps 1", RUN_FILES),
    "buy reproduce": ("{table} --steps 1 --seeds 1", "paper-single-seed0/model.safetensors"),
}


@pytest.fixture(scope="module")
def inputs(tmp_path_factory, table):
    folder = tmp_path_factory.mktemp("inputs")
    (log := folder / "match.log").write_bytes(played_match(3).bytes())
    season = folder / "season.sqlite"
    assert run("buy", "season", "add", log, "--season", season)[0] == 0
    return {"table": table, "log": log, "season": season}


def belongings():
    table = (STORED / "table-1.csv").read_text(encoding="utf-8-sig")
    return (
        st.binary(min_size=1)
        | st.text(min_size=1).map(str.encode)
        | st.sampled_from(
            [
                b"Buy the AWP more often.\n",
                table.encode(),
                table.replace("glock", "glokc").encode(),
                f"Saison d'été\n{table}".encode("cp1252", "replace"),
                b"match,round,player,predicted,my note\nm1,1,ann,kevlar,wrong!\n",
                played_match(4, first_account=500).bytes(),
                b"<!doctype html><title>My scouting notes</title>",
                b"GIF89a\x01\x00\x01\x00\x00\x00\x00;",
                b'"mine"\n{\n    "uri" "http://127.0.0.1:3000"\n}\n',
                *(
                    (STORED / name).read_bytes()
                    for name in ("table-1.parquet", "buy-model-1/model.safetensors", "rl-run-1/run.json")
                ),
            ]
        )
    )


def test_every_command_that_writes_is_tried_and_can_be_forced():
    options = {name: {option.name for option in command.params} for name, command in commands().items()}
    writers = {name for name in options if "out" in options[name]}
    assert writers == {*FILES, *FOLDERS} and all("force" in options[name] for name in writers)


@pytest.mark.parametrize("command", [*FILES, *FOLDERS])
@settings(max_examples=20)
@given(content=belongings(), data=st.data())
def test_nothing_is_lost(inputs, no_mirror, command, content, data):
    arguments, names = (FILES | FOLDERS)[command]
    with tempfile.TemporaryDirectory() as folder:
        theirs = Path(folder, data.draw(st.sampled_from(names.split())))
        theirs.parent.mkdir(exist_ok=True)
        theirs.write_bytes(content)
        words = [word.format(**inputs) for word in arguments.split()] + no_mirror * (command == "buy download")
        code, printed = run(*command.split(), *words, "--out", theirs if command in FILES else folder)
        assert theirs.read_bytes() == content
    assert code == 1 and "Error: " in printed


@pytest.mark.parametrize(
    ("command", "stored"),
    [("mario train", "mario-run-1"), ("buy train", "buy-model-1"), ("buy fine-tune", "buy-model-1")],
)
def test_training_leaves_another_runs_weights_alone(inputs, tmp_path, command, stored):
    folder = shutil.copytree(STORED / stored, tmp_path / "run", ignore=shutil.ignore_patterns("checkpoint*"))
    before = {file: file.read_bytes() for file in folder.iterdir()}
    code, _ = run(*command.split(), *(word.format(**inputs) for word in FOLDERS[command][0].split()), "--out", folder)
    assert code == 1 and all(file.read_bytes() == content for file, content in before.items())
