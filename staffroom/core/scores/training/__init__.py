"""Training the networks that analyse a page."""
