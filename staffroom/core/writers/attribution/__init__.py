"""Judging pages: who wrote them, where the hand changes, and which belong together."""
