"""The match table: its files, its columns, and its rows as arrays."""

from pickset.buy.table.files import read_table, write_table

__all__ = ["read_table", "write_table"]
