"""The game itself: its ROM, its memory, its buttons and one life in it."""
