"""Where networks run, and in what precision."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import torch

from staffroom.core.errors import StaffroomError
from staffroom.core.runtime.settings import default_device

_APPLE_GPU = threading.RLock() if torch.backends.mps.is_available() else nullcontext()


def pick_device(name: str | None = None) -> torch.device:
    """The named device, or the process's default, or else CUDA, Apple's MPS or the CPU, whichever is there first."""
    accelerator = torch.accelerator.current_accelerator(check_available=True)
    if not (name := name or default_device()):
        return accelerator or torch.device("cpu")
    available = ["cpu", *([accelerator.type] if accelerator else [])]
    if name.partition(":")[0] not in available:
        raise StaffroomError(f"There is no device '{name}' here. Choose from: {', '.join(available)}.")
    return torch.device(name)


def describe_device() -> str:
    """The default device in words for the screen, such as "the processor"."""
    if (device := pick_device()).type == "cuda":
        return f"the GPU ({torch.cuda.get_device_name(device)})"
    return "the processor" if device.type == "cpu" else f"the GPU ({device})"


def mixed_precision(device: torch.device) -> torch.autocast:
    """Autocast to bfloat16 on hardware that computes in it; where it is emulated, float32 is faster."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.autocast(device.type if native else "cpu", torch.bfloat16, enabled=native)


def device_of(network: torch.nn.Module) -> torch.device:
    """The device that holds the network's weights."""
    return next(network.parameters()).device


def kept_on(device: torch.device, data: torch.Tensor) -> torch.Tensor:
    """Training data on the device, unless half of a GPU is full already: then it stays where it is."""
    full = device.type == "cuda" and torch.cuda.memory_allocated(device) > torch.cuda.mem_get_info(device)[1] / 2
    return data if full else data.to(device)


@contextmanager
def taking_turns() -> Iterator[None]:
    """Put this around each use of a network: two threads on Apple's GPU at once can abort the process."""
    with _APPLE_GPU:
        yield
