"""Where networks run, and in what precision."""

import os

import torch

from staffroom.core.errors import StaffroomError
from staffroom.core.settings import DEVICE_VARIABLE


def pick_device(name: str | None = None) -> torch.device:
    """The named device, or the environment's, or else CUDA, Apple's MPS or the CPU, whichever is there first."""
    accelerator = torch.accelerator.current_accelerator(check_available=True)
    if not (name := name or os.environ.get(DEVICE_VARIABLE)):
        return accelerator or torch.device("cpu")
    available = ["cpu", *([accelerator.type] if accelerator else [])]
    if name.partition(":")[0] not in available:
        raise StaffroomError(f"There is no device '{name}' here. Choose from: {', '.join(available)}.")
    return torch.device(name)


def describe_device() -> str:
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
    return next(network.parameters()).device
