import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

# Workers that each take every core halve each other's speed, and the same weights come only from as many threads.
os.environ["OMP_NUM_THREADS"] = "1"
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def own_folders(tmp_path_factory):
    """Tests leave the user's settings, season and receipts alone. The compile cache is shared, to save time."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("XDG_STATE_HOME", "XDG_DATA_HOME", "PICKSET_CONFIG"):
            patch.setenv(name, str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real matches, which is not part of the project."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the real matches in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def pickset():
    """Run the command as a user does, in a process of its own."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "pickset", *map(str, arguments)]
        options["env"] = options.get("env", os.environ) | {"PYTHONIOENCODING": "utf-8"}  # Windows pipes default to less
        return subprocess.run(command, capture_output=True, encoding="utf-8", check=False, **options)

    return run
