"""Synthetic pages and drawings that the project generates itself."""
