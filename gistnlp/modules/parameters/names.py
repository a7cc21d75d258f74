"""The names by which configs select parameters. Where our attribute names differ from AllenNLP's, we use AllenNLP's."""

import re
from collections import OrderedDict
from collections.abc import Iterator

from torch import nn

from gistnlp.modules.embedders.embedder import Embedding, TokenCharactersEncoder
from gistnlp.modules.encoders.poolers import CnnEncoder
from gistnlp.modules.encoders.recurrent import RecurrentEncoder
from gistnlp.modules.encoders.transformer import TransformerEncoder

_RENAMED: dict[type[nn.Module], dict[str, str]] = {
    Embedding: {r"^projection\.": "_projection."},
    TokenCharactersEncoder: {r"^(embedding|encoder)\.": r"_\1._module."},
    CnnEncoder: {r"^convolutions\.": "conv_layer_", r"^projection\.": "projection_layer."},
    RecurrentEncoder: {
        r"^rightward\.(\d+)\.(\w+)0$": r"_module.\2\1",
        r"^leftward\.(\d+)\.(\w+)0$": r"_module.\2\1_reverse",
    },
    TransformerEncoder: {
        r"^layers\.": "_transformer.layers.",
        r"^positions\.": "_positional_embedding.",
        r"\.attention\.(query|key_value)\.": ".self_attn.in_proj_",
        r"\.attention\.output\.": ".self_attn.out_proj.",
        r"\.feedforward\.0\.": ".linear1.",
        r"\.feedforward\.3\.": ".linear2.",
        r"\.around_attention\.norm\.": ".norm1.",
        r"\.around_feedforward\.norm\.": ".norm2.",
    },
}


def time_distributed(module: nn.Module) -> nn.Sequential:
    """The same module, with its parameters under `_module`, as AllenNLP's `TimeDistributed` names them."""
    return nn.Sequential(OrderedDict(_module=module))


def named_parameters(module: nn.Module) -> list[tuple[str, nn.Parameter]]:
    """Each parameter once, with its AllenNLP name, in the order of `module.parameters()`. Names need not be unique."""
    found: dict[int, tuple[str, nn.Parameter]] = {}
    for name, parameter in _walk(module):
        found.setdefault(id(parameter), (name, parameter))
    return list(found.values())


def _walk(module: nn.Module) -> Iterator[tuple[str, nn.Parameter]]:
    inner = [(f"{prefix}.{name}", value) for prefix, child in module.named_children() for name, value in _walk(child)]
    rules = [rule for kind, renamed in _RENAMED.items() if isinstance(module, kind) for rule in renamed.items()]
    for name, parameter in [*module.named_parameters(recurse=False), *inner]:
        for pattern, replacement in rules:
            name = re.sub(pattern, replacement, name)
        yield name, parameter
