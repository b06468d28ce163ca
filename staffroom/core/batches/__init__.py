"""One function over the pages of many files: here or on a cluster, and resumable."""
