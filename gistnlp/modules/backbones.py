"""Loading a Hugging Face network, and reading texts of any length with it."""

import json
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from gistnlp.data import Vocabulary
from gistnlp.data.hub import HubOptions, Subwords, from_pretrained, loading_from_hub, storage_key
from gistnlp.devices import send
from gistnlp.errors import ConfigurationError
from gistnlp.modules.dropout import Dropout
from gistnlp.modules.onednn import Linear

_DEFAULT_WINDOW = 512
_TOKENS_AT_ONCE = 1 << 14
_ENCODER = ("an encoder", "AutoModel")
_ENCODER_DECODER = ("an encoder-decoder", "AutoModelForSeq2SeqLM")
_LANGUAGE_MODEL = ("a language model", "AutoModelForCausalLM")


class _Dropout(Dropout):
    """Replaces torch's dropout, and has the attribute `p` that transformers reads."""

    @property
    def p(self) -> float:
        return self.rate


def is_stored(vocab: Vocabulary, name: str, options: HubOptions) -> bool:
    """Whether the weights will come from an archive."""
    return vocab.embedded.is_restored(storage_key("network", name, options))


def load_network(
    vocab: Vocabulary, name: str, options: HubOptions, generates: bool = False, causal: bool = False
) -> Any:
    """Load a pretrained network. Its config is stored in `vocab`, so that an archive rebuilds it with no download.

    It is an encoder, or with `generates` an encoder-decoder, or with `causal` a left-to-right language model.
    """
    key, has_head = storage_key("network", name, options), generates or causal
    kind, auto_class = _ENCODER_DECODER if generates else _LANGUAGE_MODEL if causal else _ENCODER
    with loading_from_hub(name, kind) as transformers:
        loader = getattr(transformers, auto_class)
        attention = {"attn_implementation": "eager"} if generates else {}  # Only eager attention returns its weights.
        if vocab.embedded.is_restored(key):
            stored = vocab.embedded[key]
            config = transformers.AutoConfig.for_model(**_shape(stored["config"]))
            network = loader.from_config(config, trust_remote_code=False, **attention)
            if has_head and not stored["tied"]:
                head = network.get_output_embeddings()
                head.weight = nn.Parameter(head.weight.detach().clone())
        else:
            network = from_pretrained(loader, name, {**(options or {}), **attention})
            tied = has_head and network.get_output_embeddings().weight is network.get_input_embeddings().weight
            vocab.embedded.add(key, {"config": _shape(json.loads(network.config.to_json_string(False))), "tied": tied})
    for parent in list(network.modules()):
        for attribute, child in parent.named_children():
            if type(child) is nn.Dropout:
                setattr(parent, attribute, _Dropout(child.p))
            elif type(child) is nn.Linear:
                child.__class__ = Linear
    network.has_pretrained_weights = True
    return network.float()


def _shape(config: dict[str, Any]) -> dict[str, Any]:
    """A config without the settings that say where it came from, or which code is to run it."""
    return {key: value for key, value in config.items() if key[0] != "_" and "implementation" not in key}


def window_of(network: Any, wanted: int | None) -> int:
    """How many tokens the network reads at once: `wanted`, or else its limit up to 1,024, or 512 if it has none."""
    limit = max(0, getattr(network.config, "max_position_embeddings", None) or 0)  # XLNet's -1 means no limit.
    positions = getattr(getattr(network, "embeddings", None), "position_embeddings", None)
    if limit and getattr(positions, "padding_idx", None) is not None:  # RoBERTa's positions start after it.
        limit -= positions.padding_idx + 1  # type: ignore[union-attr]
    if wanted and limit and wanted > limit:
        raise ConfigurationError(f"max_length is {wanted}, but the model reads at most {limit} tokens at once.")
    return wanted or min(limit or _DEFAULT_WINDOW, 2 * _DEFAULT_WINDOW)


def read_in_windows(
    encoder: nn.Module, subwords: Subwords, texts: Sequence[list[int]], window: int, layers: Any = None
) -> tuple[Tensor, list[list[int]]]:
    """Encode each text in consecutive windows, each between the special tokens.

    Returns the states, (positions, width), and a list of row numbers for each text. The list covers the special tokens
    before the text's first window, its own tokens, and the special tokens after its last window. If `layers` is given,
    it mixes the states of all layers into one. A text that is a pair gets its segment ids, if the encoder has any.
    """
    first, last = subwords.first, subwords.last
    room = max(1, window - len(first) - len(last))
    windows = [[text[start : start + room] for start in range(0, len(text) or 1, room)] for text in texts]
    inputs = [first + part + last or [subwords.unknown] for parts in windows for part in parts]
    width = max(map(len, inputs))
    places, start = [], 0
    for parts in windows:
        rows = list(range(start, start + len(first)))
        for part in parts:
            rows += range(start + len(first), end := start + len(first) + len(part))
            start += width
        places.append(rows + list(range(end, end + len(last))))
    device, padding = next(encoder.parameters()).device, getattr(encoder.config, "pad_token_id", None) or 0
    ids = send(torch.tensor([row + [padding] * (width - len(row)) for row in inputs]), device)
    mask = send(torch.arange(width) < torch.tensor(list(map(len, inputs)))[:, None], device)
    arguments = {"input_ids": ids, "attention_mask": mask.long()}
    pairs = [(rows, subwords.segment_ids(first + text + last)) for rows, text in zip(places, texts, strict=True)]
    if any(kinds for _, kinds in pairs) and has_segments(encoder):
        segments = torch.zeros(len(inputs) * width, dtype=torch.long)
        for rows, kinds in pairs:
            segments[rows] = torch.tensor(kinds or 0)
        # The special tokens that close a window belong to the segment that it ends in.
        segments = segments.view(-1, width).cummax(1).values
        arguments["token_type_ids"] = send(segments, device)
    states, size = [], max(1, _TOKENS_AT_ONCE // width)
    for start in range(0, len(inputs), size):
        some = {name: tensor[start : start + size] for name, tensor in arguments.items()}
        found = encoder(**some, output_hidden_states=layers is not None)
        states.append(found.last_hidden_state if layers is None else layers(found.hidden_states[1:]))
    return torch.cat(states).flatten(0, 1), places


def has_segments(encoder: Any) -> bool:
    """BERT has an embedding for each of a pair's texts. RoBERTa has only one, and DistilBERT and T5 have none."""
    return getattr(encoder.config, "type_vocab_size", 0) > 1 or encoder.config.model_type == "xlnet"


def gather_rows(states: Tensor, places: Sequence[Sequence[int]], length: int) -> Tensor:
    """(texts, length, width): each text's rows of `states`, padded with zeros."""
    index = torch.tensor([[*rows, *[len(states)] * (length - len(rows))] for rows in places])
    return nn.functional.embedding(send(index, states.device), nn.functional.pad(states, (0, 0, 0, 1)))
