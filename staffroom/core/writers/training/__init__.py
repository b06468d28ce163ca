"""Training an encoder, and fitting it to archive hands."""
