"""Label files of other tools, one module for each format."""
