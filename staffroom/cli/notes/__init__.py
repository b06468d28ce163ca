"""The commands for drawn symbols and melodies."""
