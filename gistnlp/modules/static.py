"""Which modules can be captured in a CUDA graph, and padding batches to a small set of shapes for it."""

from dataclasses import replace

from torch import Tensor, nn

from gistnlp.data import TextBatch
from gistnlp.modules.masks import padding_to_round


def is_static(module: nn.Module) -> bool:
    """Whether a module and all of its parts launch the same kernels for every batch of one shape.

    A class declares this with `can_be_captured = True`, and an instance may set it to False. The declaration is not
    inherited, because a subclass may launch different kernels. torch's own layers need no declaration.
    """
    kind = type(module)
    is_declared = "can_be_captured" in vars(kind) or kind.__module__.startswith("torch.nn.")
    is_hooked = module._forward_hooks or module._forward_pre_hooks or module._backward_hooks
    is_allowed = is_declared and getattr(module, "can_be_captured", True) and not is_hooked
    return is_allowed and all(map(is_static, module.children()))


def in_round_shape(text: TextBatch) -> TextBatch:
    """Pad a batch to a length of 32, 40, 48, 56, 64, 80 and so on, so that few CUDA graphs are captured.

    The tables of ids are padded to one row for each position, so that their shape is fixed too.
    """
    count, length = text.mask.shape
    extra = padding_to_round(length, least_step=4)
    rows = count * (length + extra) + 1

    def longer(table: Tensor) -> Tensor:
        return nn.functional.pad(table, (0, 0) * (table.dim() - 1) + (0, rows - len(table)))

    words, mask, segments = (nn.functional.pad(part, (0, extra)) for part in (text.words, text.mask, text.segments))
    return replace(text, words=words, mask=mask, segments=segments, ids={k: longer(v) for k, v in text.ids.items()})
