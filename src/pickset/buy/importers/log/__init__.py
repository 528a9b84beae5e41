"""CS:GO and CS2 server logs."""
