"""Reading pages and their labels from files."""
