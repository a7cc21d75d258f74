"""ESIM's interaction layer (Chen et al. 2017), which Dial2Desc uses between utterances."""

from torch import Tensor

from gistnlp.modules.attention.attention import Attention
from gistnlp.modules.masks import Layout


def interact(
    attention: Attention, states: Tensor, layout: Layout, partner: Tensor, allowed: Tensor
) -> tuple[list[Tensor], Tensor]:
    """Compare each of `states` with what it attends to among the `allowed` states of `partner`.

    Returns four features, each (positions of `layout`, width), and the attention's logits.
    """
    contexts, logits = attention.attend(states, attention.prepare(partner, allowed))  # Dial2Desc's equation 10.
    own, other = layout.flatten(states), layout.flatten(contexts)
    return [own, other, own - other, own * other], logits  # Equations 11 and 12.
