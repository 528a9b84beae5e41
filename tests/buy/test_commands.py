import json
import shlex
import shutil
import subprocess
import sys

import polars as pl
import pytest

from pickset.cli.main import main


@pytest.fixture
def buy(monkeypatch, capsys, tmp_path, toy_file):
    """Run `pickset buy ...` in this process, in a folder that holds the toy table as rounds.csv."""
    monkeypatch.chdir(tmp_path)
    shutil.copy(toy_file, "rounds.csv")

    def run(line):
        monkeypatch.setattr(sys, "argv", ["pickset", "buy", *shlex.split(line)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

    return run


def test_advise_as_a_user_runs_it(pickset):
    done = pickset("buy", "advise", "--side", "ct", "--money", "$4,300", "--have", "AK,kevlar", "--json")
    advice = json.loads(done.stdout)["advice"]
    assert len(advice) == 3 and all(basket["cost"] + basket["cash_left"] == 4300 for basket in advice)
    assert advice[0]["items"] and 0 < advice[0]["probability"] < 1


def test_help_imports_nothing_heavy():
    code = "import sys, pickset.cli.main; print({'torch', 'numpy', 'polars'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.strip() == "set()"


def test_train_evaluate_and_predict(buy):
    assert json.loads(buy("train rounds.csv --out run --steps 1 --json")[1])["steps"] == 1
    result = json.loads(buy("evaluate rounds.csv --model run --view own --json")[1])
    assert {"f1", "f1_interval", "precision", "recall", "f1_gun", "f1_grenade", "f1_equipment"} <= set(result)
    assert result["rows"] == 70 and set(result["baselines"]) == {"nothing", "greedy", "repeat-last"}
    assert buy("predict rounds.csv --out out.csv")[:2] == (0, "Wrote 640 predictions to out.csv.\n")
    assert pl.read_csv("out.csv").columns == ["match", "round", "player", "predicted"]


def test_predictions_replace_only_their_own_kind_and_are_parquet_by_name(buy, toy_run, tmp_path):
    line = f"predict rounds.csv --model '{toy_run}' --out out.parquet"
    assert buy(line)[0] == buy(f"{line} --details")[0] == 0
    pl.read_parquet("out.parquet").with_columns(note=pl.lit("mine")).write_parquet("out.parquet")
    assert buy(line)[0] == 1 and "note" in pl.read_parquet("out.parquet")
    assert buy(f"{line} --force")[0] == 0 and pl.read_parquet("out.parquet").shape == (640, 4)


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("advise --side T --money 5000 --bought ak --score 3 5 --mate 4000:awp --enemy 900", "Full buy"),
        ("team --side T 9800:ak,vesthelm 2100 5200 4900 6000:awp,kevlar", "Drop the AK-47 for player 2"),
        ("items --game csgo --date 2019-06-01", "2750"),
        ("counts rounds.csv", "| grenade |"),
        ("evaluate rounds.csv", "on 70 rows"),
    ],
)
def test_plain_output(buy, line, said):
    code, out, _ = buy(line)
    assert code == 0 and said in out


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("advise --side CT --money 4300 --have ak48", "no item 'ak48'. Did you mean ak47?"),
        ("advise --side CT --money 4300 --model taken", "not a run folder"),
        ("advise --side CT --money 4300 --catalogue absent.toml", "absent.toml"),
        ("train absent.csv --out run", "Cannot use the table absent.csv"),
        ("train no-money.csv --out run", "no column money"),
        ("train no-bought.csv --out run", "`bought`"),
        ("train rounds.csv --out run --preset best", "no preset 'best'"),
        ("train rounds.csv --out taken", "neither an empty folder nor a run folder"),
        ("fine-tune rounds.csv --out run --model damaged", "is damaged"),
        ("evaluate rounds.csv --split dev", "no split 'dev'"),
        ("evaluate no-bought.csv", "no row to score"),
        ("predict rounds.csv --out out.csv --view team", "no view 'team'"),
        ("predict rounds.csv --out out.csv --model damaged", "is damaged"),
        ("predict rounds.csv --out rounds.csv", "--force"),
        ("predict rounds.csv --out taken/notes.txt", "--force"),
        ("predict rounds.csv --out damaged/model.safetensors", "--force"),
        ("train rounds.csv --out damaged", "holds a different run"),
        ("fine-tune rounds.csv --out damaged", "holds a different run"),
        ("embeddings rounds.csv --out damaged/curves.png", "--force"),
        ("reproduce rounds.csv --out run --seeds 99999999999", "seeds"),
        ("predict rounds.csv --out out.xlsx", "Give a .csv name"),
        ("import rounds.csv --out out.xlsx", "Give a .csv name"),
        ("embeddings rounds.csv --out items.txt", ".png"),
        ("reproduce no-bought.csv --out run", "no purchase"),
    ],
)
def test_bad_input_gets_one_message_and_changes_nothing(buy, tmp_path, toy, toy_run, line, cause):
    for column in ("money", "bought"):
        toy.drop(column).write_csv(f"no-{column}.csv")
    (shutil.copytree(toy_run, tmp_path / "damaged") / "model.safetensors").write_bytes(b"not weights")
    (tmp_path / "taken").mkdir()
    (tmp_path / "taken" / "notes.txt").write_text("mine")

    def disk():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    before = disk()
    code, out, error = buy(line)
    assert (code, out) == (1, "") and error.startswith("Error: ") and error.count("\n") == 1 and cause in error
    assert disk() == before
