import json
import shutil

import pytest
from game_feed import TOKEN
from legibility import hard_to_read
from playwright.sync_api import expect
from served import chromium, serving
from stored_files import AGENT_FOR_1_1

from pickset.errors import PicksetError
from pickset.mario.game.rom import load_rom

PATIENCE = 180_000  # milliseconds; only a failing test waits this long


@pytest.fixture(scope="session")
def runs(tmp_path_factory):
    """A sweep's run and a damaged one, and beside their folder a run that the server must not open."""
    folder = tmp_path_factory.mktemp("training") / "runs"
    run = shutil.copytree(AGENT_FOR_1_1, folder / "sweep/first & best")
    rows = [
        {"steps": 1000 * at, "seconds": 30 * at, "completion": at / 4, "score": at, "reward": 9} for at in (1, 2, 3)
    ]
    (run / "metrics.jsonl").write_text("\n".join(json.dumps(row) for row in rows))
    test = {"level": "1-1", "actions": "test", "policy": "agent", "episodes": 100, "completion": 0.61, "endings": {}}
    test |= {"completion_interval": [0.5, 0.7], "completion_by_level": {}}
    test |= {"reward_mean": 9, "reward_std": 1, "train_actions_offered": 0}
    result = {"trial": {"name": "first"}, "steps": 3000, "seconds": 90, "validation_completion": 0.75, "stuck": ""}
    stored = {"format": 1, "budget": [None, 3000], "result": result | {"test": test}}
    (run / "result.json").write_text(json.dumps(stored))
    (folder / "torn").mkdir()
    (folder / "torn/run.json").write_text("{")
    shutil.copytree(run, folder.parent / "outside")
    return folder


@pytest.fixture(scope="session")
def server(tmp_path_factory, runs):
    with serving(tmp_path_factory.mktemp("settings"), "--token", TOKEN, "--runs", runs) as client:
        yield client


@pytest.fixture(scope="session")
def bare_server(tmp_path_factory):
    """With no ROM, no runs and no cfg yet."""
    folder = tmp_path_factory.mktemp("bare")
    with serving(folder, "--rom", folder / "missing.nes", "--runs", folder) as client:
        yield client


@pytest.fixture(scope="session")
def rom():
    try:
        load_rom()
    except PicksetError:
        pytest.skip("needs the ROM")


@pytest.fixture(scope="session")
def browser():
    expect.set_options(timeout=PATIENCE)
    with chromium() as opened:
        yield opened


@pytest.fixture
def page(browser, server):
    """A page that must throw no error, open no dialog and fetch nothing from elsewhere."""
    context = browser.new_context(base_url=server.address, permissions=["clipboard-read", "clipboard-write"])
    context.set_default_timeout(PATIENCE)
    page, faults = context.new_page(), []
    page.on("pageerror", faults.append)
    page.on("dialog", faults.append)
    page.on("request", lambda r: r.url.startswith(("http://127.0.0.1:", "data:", "blob:", "file:")) or faults.append(r))

    def fits_a_phone():
        page.set_viewport_size({"width": 360, "height": 740})
        return page.evaluate("[...document.querySelectorAll('html, nav')].every((n) => n.scrollWidth <= n.clientWidth)")

    page.fits_a_phone = fits_a_phone
    page.hard_to_read = lambda: [fault for scheme in ("light", "dark") for fault in hard_to_read(page, scheme)]
    yield page
    context.close()
    assert not faults


@pytest.fixture
def own_loadout(server):
    """For a test that changes the shared server's settings."""
    yield
    (server.settings / "preferences.json").unlink(missing_ok=True)
