"""A played match beside what the model expected of it. `match.review_match` gathers it, `findings` reads it."""
