"""Trained weights on disk: a safetensors file for each part, with its JSON manifest in the header.

One file means that one rename replaces both, so no reader and no crash can leave them mismatched.
"""

import json
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any
from uuid import uuid4

import safetensors.torch
import torch
from torch import Tensor

FORMAT = 1
SHIPPED = Path(__file__).parent / "shipped"
_HEADER_START = 8  # a safetensors file opens with its header's length, as a little-endian uint64


@dataclass(frozen=True)
class Manifest:
    embedder: str
    llm: str | None = None  # None for a part that does not depend on the LLM
    notes: dict[str, Any] = field(default_factory=dict)
    format: int = FORMAT


@dataclass(frozen=True)
class Weights:
    tensors: dict[str, Tensor]
    manifest: Manifest


def save_weights(
    folder: Path, part: str, tensors: dict[str, Tensor], manifest: Manifest, half: bool = True
) -> None:
    """Replace a part's weights, all or nothing."""
    stored = _cast(tensors, torch.float16 if half else torch.float32)
    for name, tensor in stored.items():
        if not tensor.isfinite().all():
            raise ValueError(f"The {part}'s tensor {name} is not finite as {tensor.dtype}.")
    data = safetensors.torch.save(stored, metadata={"manifest": json.dumps(asdict(manifest))})
    folder.mkdir(parents=True, exist_ok=True)
    _replace(_path(folder, part), data)


def load_weights(folder: Path, part: str, embedder: str, llm: str | None = None) -> Weights | None:
    """A part's weights in float32, or None if there are none for these models in this format."""
    try:
        # Read once: `safe_open` opens the path twice, and the file may be replaced in between.
        data = _path(folder, part).read_bytes()
    except FileNotFoundError:
        return None
    header = data[_HEADER_START : _HEADER_START + int.from_bytes(data[:_HEADER_START], "little")]
    fields = json.loads(json.loads(header)["__metadata__"]["manifest"])
    if fields["format"] != FORMAT:
        return None
    manifest = Manifest(**fields)
    if manifest.embedder != embedder or manifest.llm not in (None, llm):
        return None
    return Weights(_cast(safetensors.torch.load(data), torch.float32), manifest)


def stamp(folder: Path, part: str) -> tuple[int, int] | None:
    """A value that changes whenever the part's weights are replaced; None while there are none."""
    try:
        status = _path(folder, part).stat()
    except FileNotFoundError:
        return None
    return status.st_ino, status.st_mtime_ns


def _path(folder: Path, part: str) -> Path:
    return folder / f"{part}.safetensors"


def _cast(tensors: dict[str, Tensor], dtype: torch.dtype) -> dict[str, Tensor]:
    return {
        name: tensor.detach().to("cpu", dtype if tensor.is_floating_point() else None, copy=True).contiguous()
        for name, tensor in tensors.items()
    }


def _replace(path: Path, data: bytes) -> None:
    for abandoned in path.parent.glob(f".{path.name}.*"):  # by a writer that was killed
        abandoned.unlink(missing_ok=True)
    partial = path.with_name(f".{path.name}.{uuid4().hex}")
    try:
        with partial.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
