"""What all jobs know about music: the classes of signs and their names."""
