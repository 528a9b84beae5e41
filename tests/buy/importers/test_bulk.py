import bz2
import errno
import gzip
import io
import json
import lzma
import os
import tarfile

import pytest
from cluster import dask_scheduler  # noqa: F401
from export_zip import export, zipped
from hypothesis import given
from hypothesis import strategies as st
from server_log import played_match

from pickset.buy.importers import unpack
from pickset.buy.importers.bulk import import_matches, read_matches, read_upload
from pickset.buy.importers.files import read_file
from pickset.buy.table import read_table
from pickset.errors import PicksetError

LOG = played_match(3).bytes()


def tarred(content):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        entry = tarfile.TarInfo("./logs/a.log")
        entry.size = len(content)
        archive.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


PACKERS = {
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "zst": unpack.zstd.compress,
    "xz": lzma.compress,
    "tar.gz": tarred,
    "zip": lambda content: zipped({"a/b.log": content, "__MACOSX/._b.log": b"\0", "a/.DS_Store": b"\0"}),
    "gz in zip in zip": lambda content: zipped({"a.zip": zipped({"a.gz": gzip.compress(content)})}),
}


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "matches é" / "may").mkdir(parents=True)
    for index in range(3):
        (folder / f"{index}.log").write_bytes(played_match(3, first_account=100 * (index + 1)).bytes())
    return folder.parent


@pytest.mark.parametrize("pack", PACKERS.values(), ids=PACKERS)
def test_a_packed_file_gives_the_same_table_and_a_cut_one_a_message(pack):
    table, account = read_upload(pack(LOG))
    assert table.equals(read_upload(LOG).table) and not account.failed
    with pytest.raises(PicksetError, match="damaged or incomplete"):
        read_upload(pack(LOG)[:300])


@given(st.sampled_from([*(pack(LOG) for pack in PACKERS.values()), zipped(export(rounds=2))]), st.data())
def test_a_damaged_archive_gives_rows_or_a_cause(content, data):
    damaged = bytearray(content)
    for at, byte in data.draw(st.lists(st.tuples(st.integers(-200, 200), st.integers(0, 255)), max_size=4)):
        damaged[at] = byte
    reading = read_file(bytes(damaged), "x")
    assert reading.frames or reading.account.failed


def test_broken_files_are_named_and_the_rest_imported(pickset, folder, tmp_path):
    broken = {
        "empty.log": (b"", "is empty"),
        "notes.txt": (b"hunter2", "not a CS2 demo"),
        "cut.log.gz": (gzip.compress(LOG)[:-30], "damaged or incomplete"),
        "old.dem": (b"HL2DEMO\0", "CS:GO demo"),
        "major.rar": (b"Rar!\x1a\x07", "Unpack it first"),
        "sheet.xlsx": (zipped({"[Content_Types].xml": b""}), "CSV UTF-8"),
        "table.csv": (b"match,round,team\n1,1,A\n", "no column player"),
    }
    for name, (content, _) in broken.items():
        (folder / name).write_bytes(content)
    done = pickset("buy", "import", folder, tmp_path / "absent.log", "--out", tmp_path / "t.csv", "--json")
    account = json.loads(done.stdout)
    assert (done.returncode, account["matches"], len(account["failed"])) == (3, 3, len(broken) + 1)
    assert all(cause in account["failed"][str(folder / name)] for name, (_, cause) in broken.items())
    assert all(name in done.stderr for name in broken) and "hunter2" not in done.stderr + done.stdout
    assert read_table(tmp_path / "t.csv").height == 90


def test_the_command_ends_with_an_account(pickset, folder, tmp_path):
    done = pickset("buy", "import", folder / "may" / "*.log", "--out", tmp_path / "t.parquet")
    assert done.returncode == 0 and "Matches: 3. Rounds: 9. Known baskets: 90 of 90 (100.0%)." in done.stdout


def test_a_broken_member_costs_only_itself():
    account = read_upload(zipped({"bad\x1b.log": b"?", "good.log": LOG}), "a.zip").account
    assert (account.matches, list(account.failed)) == (1, ["a.zip/bad?.log"])


def test_a_table_survives_a_failed_import_and_a_full_disk(folder, tmp_path, monkeypatch):
    import_matches(folder / "may" / "0.log", out := tmp_path / "t.csv")
    before = out.read_bytes()
    with pytest.raises(PicksetError, match="no such file"):
        import_matches(tmp_path / "absent", out)

    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(PicksetError, match="No space left"):
        import_matches(folder, out)
    assert out.read_bytes() == before and sorted(tmp_path.iterdir()) == [folder, out]


@pytest.mark.parametrize("name", ["t.csv", "t.parquet"])
def test_a_write_that_the_system_cuts_off_leaves_the_old_table(pickset, folder, tmp_path, name):
    resource = pytest.importorskip("resource")
    (out := tmp_path / name).write_bytes(b"old")

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    done = pickset("buy", "import", folder, "--out", out, "--force", preexec_fn=limit, env=environment)
    assert (done.returncode, out.read_bytes()) == (1, b"old")
    assert "Cannot write" in done.stderr and "Traceback" not in done.stderr


def test_a_log_is_never_overwritten_by_the_table(folder):
    with pytest.raises(PicksetError, match="not a match table"):
        import_matches(folder, folder / "may" / "1.log")


def test_different_matches_of_one_name_stay_apart(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.csv").write_text(f"match,round,team,player,side,money,start_items\nm,1,A,{name},T,800,\n")
    assert read_matches(tmp_path).table["match"].to_list() == ["m", "m (file 2)"]


def test_bombs_deep_nesting_and_huge_files_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(unpack, "FREE_BYTES", 100_000)
    flood = LOG + b"L 03/01/2026 - 19:00:00: noise\n" * 200_000
    for bomb in (gzip.compress(flood), zipped({"a.log": flood, "b.log": LOG})):
        with pytest.raises(PicksetError, match="100 times its size"):
            read_upload(bomb)
    nested = LOG
    for _ in range(5):
        nested = zipped({"a": nested})
    with pytest.raises(PicksetError, match="over 4 deep"):
        read_upload(nested)
    with pytest.raises(PicksetError, match="line of over"):
        read_upload(LOG + b"x" * 3_000_000)
    monkeypatch.setattr(unpack, "MAX_MEMBERS", 3)
    for crowded in (zipped(dict.fromkeys("abcd", LOG)), played_match(13, players=2).bytes() * 4):
        with pytest.raises(PicksetError, match="over 3 files and matches"):
            read_upload(crowded)
    monkeypatch.setattr(unpack.check_size, "__defaults__", (len(LOG) - 1,))
    for big in (LOG, gzip.compress(LOG), zipped({"a": LOG})):
        with pytest.raises(PicksetError, match="over the limit"):
            read_upload(big)


def test_one_process_several_and_a_cluster_give_the_same_table(folder, dask_scheduler):  # noqa: F811
    (folder / "bad.log").write_bytes(b"?")
    alone = read_matches(folder)
    for other in (read_matches(folder, workers=2), read_matches(folder, scheduler=dask_scheduler)):
        assert other.table.equals(alone.table) and other.account == alone.account
