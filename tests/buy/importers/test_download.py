"""Every test here talks to a server of its own on 127.0.0.1."""

import hashlib
import json
import threading
import urllib.parse
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from export_zip import export, zipped

from pickset.buy.importers import download
from pickset.buy.table import read_table
from pickset.errors import PicksetError

FILES = {
    "fixtures/input/sample-2026-02-09_a.zip": zipped(export(3)),
    "fixtures/pro-20260611/zips/2026-02-09_again.zip": zipped(export(2)),
    "fixtures/pro-20260611/zips/2026-02-07_fragment.zip": zipped(export(2, 3, 76561198000000100)),
    "fixtures/input/nju-rivals-2026/zips/2026-05-17_D'avenir-vs-南梁.zip": zipped(export(2, 13, 76561198000000200)),
    "fixtures/input/unrelated.zip": b"never fetched",
}


class GitHub(BaseHTTPRequestHandler):
    def do_GET(self):
        path, wanted = urllib.parse.unquote(self.path), self.headers.get("Range")
        self.server.requests.append((path, wanted))
        if "/git/trees/" in path:
            tree = [
                {"path": name, "size": len(body), "sha": hashlib.sha1(b"blob %d\0%s" % (len(body), body)).hexdigest()}
                for name, body in FILES.items()
            ]
            return self.answer(200, json.dumps({"tree": tree, "truncated": False}).encode())
        body, fault = FILES[path.split("/", 4)[4]], self.server.faults.pop(0) if self.server.faults else None
        if wanted and fault != "no ranges":
            return self.answer(206, body[int(wanted[6:-1]) :])
        body = body[::-1] if fault == "wrong" else body
        return self.answer(fault if isinstance(fault, int) else 200, body, 500 if fault == "cut" else None)

    def answer(self, status, body, cut=None):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:cut])

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setattr(download, "PAUSES", (0, 0, 0))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), GitHub) as server:
        server.requests, server.faults, server.url = [], [], f"http://127.0.0.1:{server.server_port}"
        places = {"cache": tmp_path / "cache", "api": server.url, "raw": server.url}
        server.download = lambda: download.download_table(tmp_path / "t.csv", **places)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_the_command_builds_a_table_of_whole_maps(pickset, server, tmp_path):
    places = ["--cache", tmp_path / "cache", "--api", server.url, "--raw", server.url]
    done = pickset("buy", "download", "--out", tmp_path / "t.csv", "--json", *places)
    assert done.returncode == 0
    assert json.loads(done.stdout)["left_out"] == {"exports that are not a whole map": 1, "matches given twice": 1}
    maps = read_table(tmp_path / "t.csv").select("date", "tier").unique(maintain_order=True).rows()
    assert [(str(date), tier) for date, tier in maps] == [("2026-02-09", "pro"), ("2026-05-17", "amateur")]
    assert all(any(source.commit in path for source in download.SOURCES) for path, _ in server.requests)


def test_a_table_that_the_user_has_changed_is_replaced_only_by_force(pickset, server, tmp_path):
    server.download()
    (out := tmp_path / "t.csv").write_bytes(edited := out.read_bytes().replace(b"de_nuke,", b"de_train,"))
    with pytest.raises(PicksetError, match="column map"):
        server.download()
    assert out.read_bytes() == edited
    places = ["--cache", tmp_path / "cache", "--api", server.url, "--raw", server.url]
    assert pickset("buy", "download", "--out", out, "--force", *places).returncode == 0
    assert set(read_table(out)["map"]) == {"de_nuke"}


def test_the_cache_answers_a_second_run_and_is_mended_when_damaged(server, tmp_path):
    first = server.download()
    server.requests.clear()
    assert server.download() == first and not server.requests
    next((tmp_path / "cache").glob("*.zip")).write_bytes(b"damaged")
    next((tmp_path / "cache").glob("*.json")).write_bytes(b"damaged")
    assert server.download() == first and len(server.requests) == 2


@pytest.mark.parametrize("faults", [[503, 429], ["cut"], ["cut", "no ranges"], ["wrong"]])
def test_passing_faults_are_retried(server, faults):
    server.faults = faults.copy()
    assert server.download().matches == 2
    assert any(wanted == "bytes=500-" for _, wanted in server.requests) == ("cut" in faults)


def test_a_later_run_resumes(server, monkeypatch):
    monkeypatch.setattr(download, "PAUSES", ())
    server.faults = ["cut"]
    with pytest.raises(PicksetError, match="closed early"):
        server.download()
    server.requests.clear()
    assert server.download().matches == 2 and server.requests[0][1] == "bytes=500-"


@pytest.mark.parametrize(("faults", "cause"), [(["wrong"] * 4, "hash"), ([404], "404")])
def test_a_lasting_fault_is_named_and_writes_no_table(server, tmp_path, faults, cause):
    server.faults = faults
    with pytest.raises(PicksetError, match=cause):
        server.download()
    assert not (tmp_path / "t.csv").exists() and not list((tmp_path / "cache").glob("*.zip"))
