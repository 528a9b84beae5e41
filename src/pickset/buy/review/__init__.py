"""What one team's buying cost it in a match. `match.review_match` gathers it, and `costs` does the judging."""
