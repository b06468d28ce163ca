"""Training the DGPMN and the reader of melodies."""
