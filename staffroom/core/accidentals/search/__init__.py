"""Search by example: from one box to all its like, with no training."""
