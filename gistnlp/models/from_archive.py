"""Starting from a trained model."""

from typing import Any

import torch

from gistnlp.archive import load_archive
from gistnlp.config import InputFile, parse
from gistnlp.data import Vocabulary
from gistnlp.model import Model
from gistnlp.modules import Embedding


@Model.register("from_archive")
def _from_archive(vocab: Vocabulary, archive_file: InputFile, settings: dict[str, Any] | None = None) -> Model:
    """A trained model, to be fine-tuned. Old words and labels keep their ids, and new ones follow them.

    Args:
        archive_file: A `model.tar.gz`, a run folder, a URL or `bundled:NAME`.
        settings: Changes to the model's settings, by dotted key, such as `{dropout: 0.3}`. They may add parts, but
            the trained weights must still fit.
    """
    overrides = {f"model.{key}": value for key, value in (settings or {}).items()}
    archive = load_archive(archive_file, overrides=overrides, cuda_device=-1, new_parts=True)
    merged, trained = archive.model.vocab, archive.model.state_dict()
    sizes = {namespace: merged.get_vocab_size(namespace) for namespace in merged.get_namespaces()}
    merged.extend_from_vocab(vocab)
    settings = {key: value for key, value in archive.config["model"].items() if key != "num_labels"}
    model = parse(Model, settings, "model", check_files=False).construct(vocab=merged)
    with torch.no_grad():
        for name, tensor in model.state_dict().items():
            if name in trained:  # The decoder of a new style has no trained weights.
                tensor[tuple(map(slice, trained[name].shape))] = trained[name]
    for module in model.modules():
        if isinstance(module, Embedding) and module.vocab is merged:
            module.initialize_new_rows(sizes[module.namespace])
    model.has_pretrained_weights, model.archived_config = True, settings
    return model
