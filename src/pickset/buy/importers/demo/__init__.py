"""CS2 demos, through demoparser2."""
