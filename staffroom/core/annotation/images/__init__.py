"""Finding the image that a label file is about."""
