"""What a file or the live feed says of a round, and the baskets that fit it."""
