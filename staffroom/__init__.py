"""Staffroom for notebooks and scripts."""
