"""Logs as collectors keep them, and logs that are cut, split, mixed or short of lines."""

import datetime
import json
import re

import pytest
from server_log import Log, played_match

from pickset.buy.importers.bulk import read_matches, read_upload
from pickset.buy.table import coverage
from pickset.errors import PicksetError

LINES = played_match(3).lines


def read(lines):
    return read_upload("".join(f"{line}\n" for line in lines).encode("latin-1"))


def place(log, number, text="Starting Freeze"):
    """The index of the line that has `text` for the `number`th time."""
    return [at for at, line in enumerate(log.lines) if text in line][number - 1]


WRAPPED = {
    "compose": [f"cs2-1  | 2026-03-01T18:00:00.123Z {line}" for line in LINES],
    "syslog": [f"<14>Mar  1 18:00:00 host cs2[411]: {line}" for line in LINES],
    "udp": [f"\xff\xff\xff\xffR{line}\n\0" for line in LINES],
    "udp with a secret": ["".join(f"\xff\xff\xff\xffS123456789012345{line}\0" for line in LINES)],
    "json": [json.dumps({"time": "x", "log": f"{line}\n"}).replace("<", "\\u003c") for line in LINES],
    "json with escaped slashes": [json.dumps({"message": line}).replace("/", "\\/") for line in LINES],
    "logfmt": [f"level=info msg={json.dumps(line)}" for line in LINES],
    "csv": ["Time,Line", *('"1","{}"'.format(line.replace('"', '""')) for line in LINES)],
    "newest first": LINES[::-1],
    "later half first": LINES[len(LINES) // 2 :] + LINES[: len(LINES) // 2],
    "neighbours swapped": [LINES[min(at ^ 1, len(LINES) - 1)] if at < 40 else line for at, line in enumerate(LINES)],
    "in no order": sorted(LINES, key=lambda line: line[::-1]),
    "tail of zeros": [*LINES, "\0" * 3_000_000],
}


@pytest.mark.parametrize("lines", WRAPPED.values(), ids=WRAPPED)
def test_what_surrounds_the_lines_and_their_order_change_nothing(lines):
    assert read(lines).table.equals(read(LINES).table)


def test_the_end_of_summer_time_does_not_reorder_a_match():
    log = Log(start="2026-10-25 02:58").round()
    log.now -= datetime.timedelta(hours=1)
    assert read(log.round().round().lines).account.rounds == 3


def test_what_a_cut_late_or_holed_log_lacks_is_said():
    log = played_match(24)
    log.round(log.sides[0]).round(log.sides[0]).round(log.sides[0]).round(log.sides[0])
    cases = {
        "": log.lines,
        "The end is missing: it stops after round 10, unfinished at 5:5.": log.lines[: place(log, 11) + 5],
        "Rounds 1 to 4 are missing.": log.lines[place(log, 4) + 5 :],
        "Rounds 3 to 4 are missing.": log.lines[: place(log, 3)] + log.lines[place(log, 5) :],
        "Rounds 3 to 5 are missing.": log.lines[: place(log, 3, "Round_Start")]
        + log.lines[place(log, 5, "Round_Start") :],
    }
    for lack, lines in cases.items():
        table, account = read(lines)
        assert [str(held) for held in coverage(table).values()] == [lack]
        assert list(account.incomplete.values()) == [lack] * bool(lack) and lack in str(account)


def test_a_backup_restored_after_game_over_is_the_same_match_but_a_rematch_is_not():
    log = played_match(4)
    cash, score = dict(log.cash), dict(log.score)
    log.round("T")
    log.say("Game Over: competitive de_nuke score 3:2 after 9 min")
    over = log.lines.copy()
    log.cash, log.score = cash, score
    table, account = read(log.round("CT").round("CT").lines)
    assert (account.matches, account.rounds, table.filter(round=5, side="CT")["won"][0]) == (1, 6, 1)
    rematch = played_match(4, start="2026-03-01 19:00")
    assert read(over + rematch.lines[place(rematch, 1, "Round_Start") :]).account.rounds == 5 + 3


@pytest.mark.parametrize("restored", [False, True])
def test_a_match_in_two_files_is_the_match_in_one(tmp_path, restored):
    log = played_match(3)
    cash, score = dict(log.cash), dict(log.score)
    if restored:
        log.round("T")
    crash, log.cash, log.score = len(log.lines), cash, score
    log.say('Loading map "de_nuke"')
    log.round().round()
    for name, lines in {"b.log": log.lines[:crash], "a.log": log.lines[crash:]}.items():
        (tmp_path / name).write_text("\n".join(lines))
    (tmp_path / "other.log").write_bytes(played_match(3, first_account=500).bytes())
    table, account = read_matches(tmp_path)
    assert (account.matches, account.rounds) == (2, 8)
    ours = table.filter(player=log.id(1))
    same = ["round", "team", "team_score", "money", "bought", "won"]
    assert ours["match"].n_unique() == 1 and ours["start_items"][3] == "glock;kevlar"
    assert ours.select(same).equals(read(log.lines).table.filter(player=log.id(1)).select(same))


@pytest.mark.parametrize("start", ["18:00:00", "18:00:31", "18:03:10"])
def test_two_servers_in_one_log_are_refused(start):
    lines = played_match(8).lines + played_match(8, first_account=500, start=f"2026-03-01 {start}").lines
    assert read(lines).account.rounds == 16
    with pytest.raises(PicksetError, match="two servers"):
        read(sorted(lines, key=lambda line: line[:24]))


@pytest.mark.parametrize("sign", ['"player_9" : "   109,  3,  16000,  0"', 'Team "CT" scored "1" with "5" players'])
def test_a_player_with_no_line_is_still_there_if_the_server_counts_them(sign):
    log = Log().round()
    del log.sides[9]
    for _ in range(4):
        log.freeze()
        log.say(sign)
        log.go()
        log.win()
    assert read(log.lines).account.rows == 50


def test_teams_keep_their_names_through_half_time():
    log = played_match(14)
    for number, (ct, t) in {13: ("Red Foxes", "Blue Owls"), 1: ("Blue Owls", "Red Foxes")}.items():
        stamp = log.lines[at := place(log, number)][:25]
        log.lines[at:at] = [f'{stamp}Team playing "CT": {ct}', f'{stamp}MatchStatus: Team playing "TERRORIST": {t}']
    assert set(read(log.lines).table.select("team", "team_name").rows()) == {("A", "Red Foxes"), ("B", "Blue Owls")}


@pytest.mark.parametrize(
    ("name", "rows", "dollars"),
    [
        *[(f"{name}.log", 12, 10_200) for name in ("prefix-compose", "prefix-docker-jsonfile", "newest-first")],
        ("no-money-lines.log", 12, 10_200),
        ("crash-one-file.log", 24, 20_400),
        ("crash-two-files", 24, 20_400),
        ("quiet-player.log", 10, 3_900),
    ],
)
def test_the_known_cases(shared_data, name, rows, dollars):
    table, account = read_matches(shared_data / "cases" / name)
    assert (account.matches, account.rows, account.known_share, table["spent"].sum()) == (1, rows, 1, dollars)


def test_real_logs_newest_first_in_json(shared_data):
    for path in sorted(shared_data.glob("samples/logs/*")):
        lines = re.split(r"\r?\n", path.read_text(encoding="utf-8"))
        assert read(json.dumps({"log": line}) for line in reversed(lines)).table.equals(read_matches(path).table)
