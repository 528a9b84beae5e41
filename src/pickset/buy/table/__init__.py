"""The match table: its columns, its files, its splits, what a match lacks, and its rows as arrays."""

from pickset.buy.table.checks import check_table
from pickset.buy.table.coverage import Coverage, coverage
from pickset.buy.table.reading import parse_table, read_table
from pickset.buy.table.schema import REQUIRED, SCHEMA, Row, to_table
from pickset.buy.table.splits import with_splits
from pickset.buy.table.writing import write_table

__all__ = [
    "REQUIRED",
    "SCHEMA",
    "Coverage",
    "Row",
    "check_table",
    "coverage",
    "parse_table",
    "read_table",
    "to_table",
    "with_splits",
    "write_table",
]
