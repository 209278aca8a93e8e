"""The number format that a device multiplies fastest."""

import torch


def fast_dtype(device: torch.device) -> torch.dtype:
    """A CPU that lacks bfloat16 instructions emulates them, far more slowly than it does float32."""
    native = device.type == "cuda" or torch.cpu.get_capabilities().get("avx512_bf16", False)
    return torch.bfloat16 if native else torch.float32
