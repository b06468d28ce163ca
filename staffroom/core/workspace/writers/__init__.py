"""A workspace's enrolled hands."""
