"""Measuring the DGPMN and the reader of melodies, and the paper's experiments."""
