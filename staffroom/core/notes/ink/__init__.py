"""Pen strokes and drawings: reading, measuring and grouping them."""
