"""Search by example over the pages of a workspace."""
