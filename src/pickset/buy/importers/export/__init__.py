"""Exports in cs2-demo-format."""
