"""Turn the files that people have into the match table. docs/data-formats.md describes each format.

Each reader yields `Play`s and decides nothing; `pickset.buy.ledger` makes the rows. Start from `bulk.read_matches`.
"""
