"""Drawings to train and measure on, from public sets or generated."""
