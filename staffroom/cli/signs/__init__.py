"""The commands about signs of any class."""
