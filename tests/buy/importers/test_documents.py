"""Whatever one field of a JSON format holds, the result is a valid table or a message."""

import json

import pytest
from csdm_json import csdm
from export_zip import export, zipped
from hypothesis import given, settings
from hypothesis import strategies as st
from paper_json import match

from pickset.buy.importers.files import read_file
from pickset.buy.table import SCHEMA, parse_table

ODD = [None, -1, 0, 3, 10**30, 1.5, float("nan"), float("inf"), True, "", " ", "\ud800", "AWP", "7", [], [None], {}]
FORMATS = {
    "early paper": (lambda: match(9), lambda document: json.dumps(document).encode()),
    "final paper": (lambda: match(9, final=True), lambda document: json.dumps(document).encode()),
    "CS Demo Manager": (csdm, lambda document: json.dumps(document).encode()),
    "export 2": (lambda: export(2, rounds=2), zipped),
    "export 3": (lambda: export(3, rounds=2), zipped),
}


def places(node):
    for key, child in node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ():
        yield node, key
        yield from places(child)


@pytest.mark.parametrize(("make", "pack"), FORMATS.values(), ids=FORMATS)
@settings(max_examples=60)
@given(chance=st.randoms(use_true_random=True))
def test_an_odd_field(make, pack, chance):
    document = make()
    node, key = chance.choice(list(places(document)))
    node[key] = chance.choice(ODD)
    reading = read_file(pack(document), "x")
    assert reading.frames or reading.account.failed
    for frame in reading.frames:
        assert parse_table(frame.select(SCHEMA.names()).write_csv().encode()).height == frame.height
