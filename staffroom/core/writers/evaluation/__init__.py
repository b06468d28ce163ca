"""Measuring how well writers are told apart."""
