"""The classes that a workspace labels: storing them, and the rules for changing them."""
