"""Where Mario plays."""
