"""The base class of models that `Gist` can use and `gistnlp export` can write."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import nn

from gistnlp.data import DatasetReader
from gistnlp.gist import Scorer
from gistnlp.gist.scoring.loading import scorer_of
from gistnlp.gist.scoring.network import Arrays
from gistnlp.model import Model


@dataclass(frozen=True)
class Export:
    """What is needed to export a detector to ONNX. Calling it runs `module` with torch, so it is also a `Network`."""

    kind: str
    """Names the `Scorer` that runs it."""
    description: Mapping[str, Any]
    """The JSON-serialisable settings that this `Scorer` needs."""
    module: nn.Module
    """Takes a tensor for each of `example_inputs`, in order, and returns a tuple of the outputs."""
    example_inputs: Arrays
    dynamic_axes: Mapping[str, Mapping[int, str]]
    """For each input and output, the names of the axes whose size varies."""
    output_names: Sequence[str]
    quantised: str | None = None
    """The name of a part of `module` whose weights are written in int8, unless that changes the scores too much."""

    def __call__(self, inputs: Arrays) -> Arrays:
        device = next(self.module.parameters()).device
        with torch.inference_mode():
            outputs = self.module(*(torch.from_numpy(inputs[name]).to(device) for name in self.example_inputs))
        return {name: output.cpu().numpy() for name, output in zip(self.output_names, outputs, strict=True)}


class Detector(Model):
    """A model that scores the parts of a text."""

    def export(self, reader: DatasetReader) -> Export:
        """Describe how to export this model. Raises a `ConfigurationError` that names any part that cannot be."""
        raise NotImplementedError

    def scorer(self, reader: DatasetReader) -> Scorer:
        """The `Scorer` that runs this model on torch."""
        export = self.export(reader)
        return scorer_of(export.kind, export.description, export)
