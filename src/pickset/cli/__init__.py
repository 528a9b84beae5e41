"""The `pickset` command: parse, call, print. Heavy imports happen inside a command."""
