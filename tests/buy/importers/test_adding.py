"""An import never costs its user anything that the table at `out` held."""

import csv

import polars as pl
import pytest
from server_log import played_match

from pickset.buy.importers.bulk import import_matches, read_matches
from pickset.buy.season import Season
from pickset.buy.table import read_table, write_table
from pickset.errors import PicksetError

OWN = (
    "Scrims, May;\n"
    "Match;Date;Round;Team;Player;Side;Money;Start Items;Bought;Notes;;clock\n"
    "scrim;17.05.2026 19:00;1;Red Foxes;ann;T;$800;Glock-18;Kevlar;too passive;x;-0,5\n"
    "scrim;17.05.2026 19:00;1;Blue Owls;bob;CT;800;USP-S;none;;;\n"
)


@pytest.fixture
def logs(tmp_path):
    for index in range(3):
        (tmp_path / f"{index}.log").write_bytes(played_match(4, first_account=100 * (index + 1)).bytes())
    return sorted(tmp_path.glob("*.log"))


def test_a_users_own_table_stays_cell_for_cell(logs, tmp_path):
    (out := tmp_path / "season.csv").write_text(OWN)
    for log in logs[:2]:
        import_matches([log, out], out)
    assert all(now.startswith(was) for was, now in zip(OWN.splitlines(), out.read_text().splitlines(), strict=False))
    table = read_table(out)
    assert table["team_name"][:2].to_list() == ["Red Foxes", "Blue Owls"]
    assert table[2:].drop("split").equals(read_matches(logs[:2]).table.drop("split"))


@pytest.mark.parametrize("name", ["copy.csv", "copy.parquet"])
def test_own_columns_and_names_go_with_a_table_into_another(logs, tmp_path, name):
    (season := tmp_path / "season.csv").write_text(OWN)
    import_matches([season, logs[0]], out := tmp_path / name)
    import_matches([out, logs[1]], out)
    stored = pl.read_csv(out, infer_schema=False) if name == "copy.csv" else pl.read_parquet(out)
    assert stored.select("team_name", "Notes", "column 11", "clock").row(0) == ("Red Foxes", "too passive", "x", "-0,5")
    assert stored.height == 82


def test_edits_stay_when_the_log_is_given_again(logs, tmp_path):
    import_matches(logs[0], out := tmp_path / "season.csv")
    rows = [row for row in csv.DictReader(out.read_text().splitlines()) if row["round"] != "4"]
    edited = pl.DataFrame(rows).with_columns(player="name", bought=None, tier=pl.lit("Scrim"))
    edited.write_csv(out)
    before = read_table(out)
    assert import_matches([logs[0], out], out).left_out == {"matches given twice": 1}
    assert read_table(out).equals(before)


def test_a_match_added_at_half_time_gains_its_later_rounds(logs, tmp_path):
    (half := tmp_path / "half.txt").write_bytes(played_match(1).bytes())
    import_matches(half, out := tmp_path / "season.csv")
    out.write_text(out.read_text().replace(",A,", ",Red Foxes,").replace(",B,", ",Blue Owls,"))
    account = import_matches([out, logs[0]], out)
    assert (account.matches, account.rounds) == (1, 4)
    assert read_table(out).filter(player="[U:1:100]")["team_name"].to_list() == ["Red Foxes"] * 4


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_the_two_files_of_a_match_may_be_added_one_by_one(tmp_path, order):
    lines = played_match(5).lines
    cut = [at for at, line in enumerate(lines) if "Starting Freeze" in line][2]
    for at, part in enumerate((lines[:cut], lines[cut:])):
        (tmp_path / f"{at}.log").write_text("\n".join(part))
    import_matches(tmp_path / f"{order[0]}.log", out := tmp_path / "season.csv")
    account = import_matches([out, tmp_path / f"{order[1]}.log"], out)
    assert (account.matches, account.rounds, read_table(out).n_unique(["player", "team"])) == (1, 5, 10)


def test_matches_of_one_name_added_one_by_one_stay_apart(tmp_path):
    out, new = tmp_path / "season.csv", tmp_path / "new.csv"
    for cash in range(800, 804):
        new.write_text(f"match,round,team,player,side,money,start_items\nscrim,1,A,ann,T,{cash},\n")
        import_matches([new, out] if out.exists() else new, out)
    assert read_table(out)["match"].to_list() == ["scrim", *(f"scrim (file {number})" for number in (2, 3, 4))]


UNREADABLE = {
    "a typo": OWN.replace("Kevlar", "Kevlarrr").encode(),
    "cp1252": OWN.replace("ann", "Zoë").encode("cp1252"),
    "notes": b"buy more smokes",
    "a log": played_match(2, first_account=900).bytes(),
}


@pytest.mark.parametrize("content", UNREADABLE.values(), ids=UNREADABLE)
def test_a_file_that_is_no_readable_table_is_never_erased(logs, tmp_path, content):
    (out := tmp_path / "season.csv").write_bytes(content)
    for paths in ([out], [out, logs[0]], [logs[0]], [tmp_path]):
        with pytest.raises(PicksetError, match=r"season\.csv"):
            import_matches(paths, out)
        assert out.read_bytes() == content


@pytest.mark.parametrize(
    ("change", "lost"),
    [
        (lambda text: text.replace("m-2026", "m-2025"), "its match"),
        (lambda text: text.replace("flashbang;p250", "none", 1), "column bought"),
        (lambda text: text.replace(",A,", ",Red Foxes,"), "column team"),
        (lambda text: text.replace("\n", ",good\n"), "column good"),
        (lambda text: f"Scrims of May\n{text}", "rows above"),
    ],
)
def test_a_table_is_replaced_only_if_nothing_in_it_goes(logs, tmp_path, change, lost):
    import_matches(logs[0], out := tmp_path / "season.csv")
    out.write_text(changed := change(own := out.read_text()))
    for replace in (lambda: import_matches(logs, out), lambda: write_table(read_matches(logs[0]).table, out)):
        with pytest.raises(PicksetError, match=f"{lost}.*--force"):
            replace()
        assert out.read_text() == changed
    assert import_matches(logs[1], out, force=True).matches == 1
    out.write_text(own)
    assert import_matches(logs, out).matches == 3 and out.read_text().startswith(own)


def test_a_season_file_is_read_and_never_written_over(logs, tmp_path):
    Season(season := tmp_path / "season.db").add(logs[:2])
    assert import_matches([season, *logs], tmp_path / "all.csv").left_out == {"matches given twice": 2}
    with pytest.raises(PicksetError, match="--force"):
        import_matches([season, logs[2]], season)
    assert Season(season).count() == 2
