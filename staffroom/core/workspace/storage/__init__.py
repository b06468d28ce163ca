"""The workspace's database, its migrations and its backup."""
