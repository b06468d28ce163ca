"""What students draw, write and hand in."""
