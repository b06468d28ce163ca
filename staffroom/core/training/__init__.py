"""The one training loop, devices and model files."""
