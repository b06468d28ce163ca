"""A workspace's own finders, and training them on its verified boxes."""
