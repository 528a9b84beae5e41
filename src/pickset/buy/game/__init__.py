"""The rules of Counter-Strike that bear on buying: what is legal, and what a round pays. No torch, no Polars."""
