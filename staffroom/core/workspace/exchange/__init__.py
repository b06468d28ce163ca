"""Labels coming into a workspace from other tools, and going out to them."""
