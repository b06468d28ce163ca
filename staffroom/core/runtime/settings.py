"""Which device the networks of this process use by default. It needs no torch, so `--help` stays quick.

Reading a page runs several shipped networks that no caller names, so this one choice holds for the whole process.
"""

import os

DEVICE_VARIABLE = "STAFFROOM_DEVICE"

_chosen_device: str | None = None


def choose_device(name: str | None) -> None:
    """Make `name` the default device, or with None withdraw the choice.

    Call it at the start of a command or a worker, before any network loads: one that is loaded stays where it is.
    """
    global _chosen_device
    _chosen_device = name


def default_device() -> str | None:
    """The chosen device, or else the one that the user's environment names. None stands for the fastest there is."""
    return _chosen_device or os.environ.get(DEVICE_VARIABLE) or None


def device_arguments() -> list[str]:
    """The options that hand this process's default device on to a `staffroom` command that it starts."""
    name = default_device()
    return ["--device", name] if name else []
