"""Training in several processes, as `torchrun` and `accelerate launch` start them."""

import atexit
import os
from collections.abc import Iterable, Sequence

import torch
from torch import Tensor, distributed

from staffroom.core.errors import StaffroomError


def join(device: torch.device) -> None:
    """Meet the other processes, if there are any. On CUDA, each takes the GPU of its own number."""
    if int(os.environ.get("WORLD_SIZE", 1)) > 1 and not _joined():
        if device.type == "mps":
            raise StaffroomError("Several processes cannot train on Apple's GPU. Start one, or give --device cpu.")
        if device.type == "cuda":
            torch.cuda.set_device(int(os.environ.get("LOCAL_RANK", 0)))
        distributed.init_process_group("cpu:gloo,cuda:nccl" if device.type == "cuda" else "gloo")
        atexit.register(distributed.destroy_process_group)


def count() -> int:
    """How many processes train together. It is 1 outside `torchrun`."""
    return distributed.get_world_size() if _joined() else 1


def rank() -> int:
    """This process's number, from 0. The first writes the files and reports."""
    return distributed.get_rank() if _joined() else 0


def agree(number: int) -> bool:
    """Whether every process has the same number. All must ask, and all get the same answer."""
    [mean] = averaged([number])
    [share_that_differs] = averaged([abs(mean - number) > 0.01])
    return share_that_differs == 0


def wait_for_all() -> None:
    """Return once every process has called this."""
    averaged([0.0])


@torch.no_grad()
def average(tensors: Iterable[Tensor]) -> None:
    """Replace each floating-point tensor, in place, by its mean over the processes."""
    if _joined() and (floats := [tensor for tensor in tensors if tensor.is_floating_point()]):
        flat = torch.cat([tensor.flatten().float() for tensor in floats]) / count()
        distributed.all_reduce(flat)
        for tensor, mean in zip(floats, flat.split([tensor.numel() for tensor in floats]), strict=True):
            tensor.copy_(mean.view(tensor.shape))


def averaged(values: Sequence[float]) -> list[float]:
    """The mean of each value over the processes."""
    if not _joined():
        return list(values)
    average([tensor := torch.tensor(values, dtype=torch.float32)])
    return tensor.tolist()


def _joined() -> bool:
    return distributed.is_available() and distributed.is_initialized()
