import os

import pytest

from pickset.errors import PicksetError
from pickset.runs.outputs import writing


def write(path, text, command="buy predict", **options):
    with writing(path, command, **options) as scratch:
        scratch.write_text(text)


def test_a_command_replaces_its_own_output_and_an_empty_file(tmp_path):
    (out := tmp_path / "out.csv").touch()
    write(out, "first")
    write(out, "second")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["second"]


def test_an_edited_output_and_another_commands_are_kept_until_forced(tmp_path):
    write(out := tmp_path / "out.csv", "theirs", "mario sweep")
    with pytest.raises(PicksetError, match="--force"):
        write(out, "ours")
    write(out, "ours", force=True)
    out.write_text("ours, with a note")
    with pytest.raises(PicksetError, match="changed since"):
        write(out, "ours again")
    assert out.read_text() == "ours, with a note"


def test_a_file_that_appears_during_the_work_is_kept(tmp_path):
    with pytest.raises(PicksetError), writing(out := tmp_path / "out.csv", "buy predict") as scratch:
        scratch.write_text("slow work")
        out.write_text("notes")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["notes"]


def test_gathered_results_are_judged_by_what_would_be_lost(tmp_path):
    (out := tmp_path / "season.csv").write_text("a")
    write(out, "a b", loss=lambda _: None)
    with pytest.raises(PicksetError, match="would lose match b"):
        write(out, "a c", loss=lambda _: "match b")
    assert out.read_text() == "a b"


def test_a_folder_is_never_replaced(tmp_path):
    with pytest.raises(PicksetError, match="is a folder"):
        write(tmp_path, "text", force=True)


@pytest.mark.skipif(os.name == "nt", reason="needs links and modes")
def test_a_link_stays_a_link_and_a_private_file_private(tmp_path):
    write(real := tmp_path / "real", "first")
    real.chmod(0o600)
    (link := tmp_path / "link.csv").symlink_to(real)
    write(link, "second")
    assert link.is_symlink() and real.read_text() == "second" and real.stat().st_mode & 0o777 == 0o600
