"""The commands for writers."""
