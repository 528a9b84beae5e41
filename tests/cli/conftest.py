import socket

import pytest
from toy_matches import toy_table

from pickset.buy.importers import download
from pickset.buy.table import write_table


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    write_table(toy_table(3, 10), path := tmp_path_factory.mktemp("toy") / "rounds.csv")
    return path


@pytest.fixture(scope="module")
def no_mirror(tmp_path_factory):
    """Options that point `buy download` at a port of our own, where nothing answers."""
    with socket.socket() as port, pytest.MonkeyPatch.context() as patch:
        patch.setattr(download, "PAUSES", ())
        port.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{port.getsockname()[1]}"
        yield ["--api", address, "--raw", address, "--cache", tmp_path_factory.mktemp("cache")]
