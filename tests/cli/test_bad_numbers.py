"""A number that is far out of range gets a message, in every option of every command that takes one."""

import pytest
from cli_runner import commands, run

REQUIRED = {"table": ["rounds.csv"], "paths": ["rounds.csv"], "players": ["800"], "out": ["--out", "out.csv"]}
REQUIRED |= {"side": ["--side", "T"], "money": ["--money", "800"]}
NUMBERS = [
    (name, option.opts[0])
    for name, command in commands().items()
    for option in command.params
    if option.type_descriptor.annotation in (int, float)
]


@pytest.mark.parametrize("number", ["-7", "9" * 30])
@pytest.mark.parametrize(("name", "option"), NUMBERS)
def test_a_number_out_of_range_is_refused(name, option, number, tmp_path, monkeypatch, table, no_mirror):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rounds.csv").write_bytes(table.read_bytes())
    required = [word for part in commands()[name].params if part.required for word in REQUIRED.get(part.name, ["x"])]
    suffix = {"mario play": "gif", "mario levels": "png", "buy embeddings": "png"}.get(name, "csv")
    words = [word.replace("out.csv", f"out.{suffix}") for word in required] + no_mirror * (name == "buy download")
    code, printed = run(*name.split(), *words, f"{option}={number}")
    assert code in (1, 2) and "Error" in printed
