"""The commands that train and measure the networks that analyse a page."""
