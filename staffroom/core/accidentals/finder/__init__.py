"""The finder: one network that boxes every note head and accidental on a page."""
