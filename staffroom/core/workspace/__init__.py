"""One folder that keeps uploads, labels and hands."""
