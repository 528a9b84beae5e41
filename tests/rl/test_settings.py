import inspect
import re
from dataclasses import MISSING, fields
from pathlib import Path

import pytest

from pickset import rl
from pickset.errors import PicksetError

KINDS = (rl.NetworkSettings, rl.LearnerSettings, rl.PPOSettings)
REFERENCE = (Path(__file__).parents[2] / "docs" / "rl-reference.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("kind", KINDS)
def test_every_setting_refuses_what_could_not_be_trained_with(kind):
    for field in fields(kind):
        for value in (-1, 10**30, float("nan"), "tanh", None, [0], [[1, 2]]):
            with pytest.raises(PicksetError, match=field.name):
                kind(**{field.name: value})


def documented(name):
    """The arguments in the table under a name's heading, each with its second cell."""
    section = re.search(rf"^#+ `(?:rl\.)?{re.escape(name)}`\n(.*?)(?=^#+ |\Z)", REFERENCE, re.S | re.M)
    assert section, f"docs/rl-reference.md has no section for {name}"
    return dict(re.findall(r"^\| `(?:\*\*)?(\w+)` \| (.*?) ?\|", section[1], re.M))


@pytest.mark.parametrize("name", [*rl.__all__, "Agent.act", "Player.act"])
def test_the_reference_has_every_argument_and_no_other(name):
    owner, _, method = name.partition(".")
    thing = getattr(getattr(rl, owner), method) if method else getattr(rl, owner)
    assert documented(name).keys() == inspect.signature(thing).parameters.keys() - {"self"}


@pytest.mark.parametrize("kind", KINDS)
def test_the_reference_has_the_settings_defaults(kind):
    cells = documented(kind.__name__)
    for field in fields(kind):
        assert field.default is MISSING or cells[field.name] == f"`{field.default!r}`"
