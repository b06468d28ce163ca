"""Training the finder, from nothing or from verified pages, and the sharpener that serves it."""
