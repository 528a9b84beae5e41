import pytest
from toy_matches import tiny, toy_table

from pickset.buy.table import write_table
from pickset.buy.train import train


@pytest.fixture(scope="session")
def toy():
    return toy_table()


@pytest.fixture(scope="session")
def toy_file(toy, tmp_path_factory):
    path = tmp_path_factory.mktemp("toy") / "rounds.csv"
    write_table(toy, path)
    return path


@pytest.fixture(scope="session")
def toy_run(toy, tmp_path_factory):
    """The folder of a small `default` model that has learned the toy matches."""
    return train(toy, tmp_path_factory.mktemp("default"), preset=tiny(), steps=80, quiet=True).folder


@pytest.fixture(scope="session")
def paper_run(toy, tmp_path_factory):
    """The folder of a small model of the paper's last row."""
    return train(toy, tmp_path_factory.mktemp("paper"), preset=tiny("paper-multi-rae"), steps=6, quiet=True).folder
