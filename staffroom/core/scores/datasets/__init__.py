"""Labelled pages to train and measure on: handwritten, engraved, and without music."""
