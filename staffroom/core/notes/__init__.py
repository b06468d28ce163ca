"""Naming drawn symbols from a few examples, and reading drawn melodies.

Each folder uses only those after it: lessons, evaluation, training, melody, models, datasets, ink.
"""
