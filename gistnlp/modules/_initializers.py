"""Giving parameters their first values."""

from collections.abc import Iterator

from torch import nn


def fresh_modules(module: nn.Module, name: str = "") -> Iterator[tuple[str, nn.Module]]:
    """A model's modules by name, without those that came out of an archive."""
    if not getattr(module, "_pretrained", False):
        yield name, module
        for child_name, child in module.named_children():
            yield from fresh_modules(child, f"{name}.{child_name}" if name else child_name)
