"""Advice during a match, from the game's own Game State Integration feed and nothing else.

`config` sets the game up, `feed` reads a post, `tracker` follows the match, and `advice` asks what to buy.
"""
