"""The environment variable that chooses a device, apart from torch so that `--help` need not load it."""

DEVICE_VARIABLE = "STAFFROOM_DEVICE"
