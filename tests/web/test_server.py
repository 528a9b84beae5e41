import http.client
import mimetypes

import psutil
import pytest
from game_feed import Game
from server_log import played_match
from starlette.datastructures import Headers
from starlette.responses import FileResponse

from pickset.errors import PicksetError
from pickset.web import review
from pickset.web.app import create_app
from pickset.web.guard import Guard
from pickset.web.server import serve
from pickset.web.settings import Settings

QUESTION = {"side": "CT", "player": {"money": 4300}}


def raw(server, method, path, **headers):
    """The status of a request that a polite client would correct."""
    connection = http.client.HTTPConnection(server.base_url.host, server.base_url.port)
    connection.request(method, path, headers={name.replace("_", "-"): value for name, value in headers.items()})
    with connection.getresponse() as response:
        connection.close()
        return response.status


def test_it_listens_on_this_machine_only(server):
    listening = [c.laddr.ip for c in psutil.Process(server.process.pid).net_connections() if c.status == "LISTEN"]
    assert listening == ["127.0.0.1"]


def test_scripts_are_scripts_whatever_the_windows_registry_says():
    mimetypes.add_type("text/plain", ".js")
    create_app(Settings())
    assert FileResponse("common.js").media_type == "text/javascript"


def test_a_port_in_use_is_a_message(server):
    with pytest.raises(PicksetError, match="another --port"):
        serve(Settings(port=server.base_url.port))


@pytest.mark.parametrize("auth", [{}, {"auth": {}}, {"auth": {"token": ""}}, {"auth": {"token": "é"}}, {"auth": 3}])
def test_a_post_without_the_token_is_refused(server, auth):
    post = Game().post()
    del post["auth"]
    assert server.post("/feed", json=post | auth).status_code == 403


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.test"},
        {"Host": "127.0.0.1.example.test"},
        {"Host": "192.0.2.1"},
        {"Origin": "http://example.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_other_sites_are_refused(server, headers):
    assert server.post("/api/advise", json=QUESTION, headers={"Origin": server.address}).status_code == 200
    assert server.post("/api/advise", json=QUESTION, headers=headers).status_code == 403


@pytest.mark.parametrize(("host", "allowed"), [("192.0.2.1:8730", True), ("[2001:db8::1]:80", True), ("a.test", False)])
def test_open_to_the_network_it_takes_addresses_but_no_names(host, allowed):
    assert (Guard(None, "0.0.0.0").fault(Headers({"host": host}), "/") is None) == allowed


def test_no_path_leads_out_of_its_folders(server, runs):
    for path in ("/static/../app.py", "/static/%2e%2e/app.py", "/static/..%2fapp.py", "/static/..%5capp.py"):
        assert raw(server, "GET", path) == 404
    assert server.get("/api/mario/curves", params={"run": "sweep/first & best"}).status_code == 200
    for run in ("../outside", str(runs.parent / "outside"), "sweep/../../outside"):
        assert "There is no run" in server.get("/api/mario/curves", params={"run": run}).json()["error"]
        assert "There is no run" in server.post("/api/mario/games", json={"run": run}).json()["error"]
    assert "There is no level" in server.post("/api/mario/games", json={"level": "../outside"}).json()["error"]


def test_bodies_past_the_limits_are_refused(server):
    assert raw(server, "POST", "/api/season", Content_Length=str(review.MAX_BYTES + 1)) == 413
    undeclared = server.post("/feed", content=iter([b" " * 600_000] * 2))
    assert undeclared.status_code == 413 and "1 MB" in undeclared.json()["error"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"side": "X"}, "no side"),
        ({"player": {"money": 10**30}}, "amount of cash"),
        ({"player": {"money": 1, "have": "akk"}}, "Did you mean"),
        ({"mates": [{"money": 1}] * 5}, "length <= 4"),
        ({"round": 0}, "round must be a whole number"),
        ({"mony": 1}, "unknown field"),
    ],
)
def test_a_bad_question_names_its_fault(server, change, cause):
    response = server.post("/api/advise", json=QUESTION | change)
    assert response.status_code == 400 and cause in response.json()["error"]


def test_a_killed_worker_starts_again(bare_server):
    def workers():
        return {
            child
            for child in psutil.Process(bare_server.process.pid).children()
            if "spawn_main" in str(child.cmdline())
        }

    others = workers()
    bare_server.post("/api/review/prepare")
    (worker,) = workers() - others
    worker.kill()
    first, second = (bare_server.post("/api/season", content=played_match(2).bytes()) for _ in range(2))
    assert "stopped abruptly" in first.json()["error"] and second.json()["new"]
