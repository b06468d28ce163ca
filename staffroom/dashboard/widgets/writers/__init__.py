"""Parts of the musicologist's pages."""
