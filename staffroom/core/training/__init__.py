"""The one training loop, with its checkpoints, its optimiser and augmentation on the device."""
