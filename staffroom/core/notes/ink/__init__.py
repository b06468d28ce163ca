"""Pen strokes and drawings, and recognising a single stroke."""
