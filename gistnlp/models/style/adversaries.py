"""The game between an encoder and a classifier that looks for the style in its code."""

import torch
from torch import Tensor, nn


def perceptron(input_dim: int, hidden_dim: int, output_dim: int, activation: nn.Module) -> nn.Module:
    """Two hidden layers. ARAE has BatchNorm where this has LayerNorm, which would tie each example to the others."""
    hidden = [nn.Linear(input_dim, hidden_dim), activation, nn.Linear(hidden_dim, hidden_dim), nn.LayerNorm(hidden_dim)]
    return nn.Sequential(*hidden, activation, nn.Linear(hidden_dim, output_dim))


def detection(logits: Tensor, label: Tensor) -> Tensor:
    """The classifier's loss."""
    return _balanced_mean(nn.functional.cross_entropy(logits.float(), label, reduction="none"), label)


def confusion(logits: Tensor, label: Tensor, flipped: bool = False) -> Tensor:
    """The encoder's loss: it wants every style to be as likely, or if `flipped`, every style but the true one."""
    log_probs = logits.float().log_softmax(-1)
    wanted = torch.ones_like(log_probs)
    if flipped:
        wanted = wanted.scatter(1, label[:, None], 0)
    return -_balanced_mean((wanted * log_probs).sum(1) / wanted.sum(1), label)


def _balanced_mean(values: Tensor, label: Tensor) -> Tensor:
    """A mean in which each style of the batch counts as much as any other."""
    shares = 1 / label.bincount()[label]
    return (values * (shares / shares.sum())).sum()
