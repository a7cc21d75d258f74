"""Which modules a CUDA graph can hold, and batches in few enough shapes for it."""

from dataclasses import replace

from torch import Tensor, nn

from gistnlp.data import TextBatch
from gistnlp.modules._embedders import Embedding
from gistnlp.modules._masks import padding_to_round

_STATIC = {
    f"gistnlp.modules._{name}"
    for name in (
        *("activations", "attention", "dropout", "embedders", "encoders", "feedforward"),
        *("linear", "lstm_decoder", "output_head", "poolers", "transformer"),
    )
}
"""The files whose modules launch the same kernels for every batch of one shape."""


def is_static(module: nn.Module) -> bool:
    """Whether a module's work depends only on the shapes of its inputs. Of a user's own, that cannot be known."""
    if isinstance(module, Embedding) and module._lookup[1] is not None:  # max_norm finds the distinct ids.
        return False
    if getattr(module, "positions", None):  # Learned positions refuse a longer text, and so a padded one.
        return False
    home = type(module).__module__
    is_known = home in _STATIC or home.startswith("torch.nn.")
    is_hooked = module._forward_hooks or module._forward_pre_hooks or module._backward_hooks
    return is_known and not is_hooked and all(map(is_static, module.children()))


def in_round_shape(text: TextBatch) -> TextBatch:
    """The batch, padded to one of four lengths for each doubling, with a row in its tables for each position."""
    count, length = text.mask.shape
    extra = padding_to_round(length, least_step=4)
    rows = count * (length + extra) + 1

    def longer(table: Tensor) -> Tensor:
        return nn.functional.pad(table, (0, 0) * (table.dim() - 1) + (0, rows - len(table)))

    words, mask, segments = (nn.functional.pad(part, (0, extra)) for part in (text.words, text.mask, text.segments))
    return replace(text, words=words, mask=mask, segments=segments, ids={k: longer(v) for k, v in text.ids.items()})
