"""A learned bias on the words that a decoder has already written."""

import torch
from torch import Tensor, nn

_DISTANCES = 4
"""A word written this many steps ago, or more, counts as distant."""


class RepetitionBias(nn.Module):
    """Scores each earlier use of a word, from the word, the decoder's state, the distance and the word before it.

    A small decoder that copies learns slowly what it has already said, and writes `a cake with a cake on it`. This
    tells it. The scores start at zero, so it can be added to a trained model.
    """

    def __init__(self, input_dim: int, hidden_dim: int) -> None:
        super().__init__()
        self.state, self.word = nn.Linear(input_dim, hidden_dim), nn.Linear(input_dim, hidden_dim, bias=False)
        self.relation = nn.Embedding(2 * _DISTANCES, hidden_dim)
        self.score = nn.Linear(hidden_dim, 1)
        nn.init.zeros_(self.score.weight)
        nn.init.zeros_(self.score.bias)

    def forward(self, features: Tensor, written: Tensor, vectors: Tensor) -> Tensor:
        """(rows, steps, words): the score of each written word at each step. It is 0 until the word is written.

        Args:
            features: (rows, steps, width): the decoder's last states. The very last has read all of `written`.
            written: (rows, words): the ids of the output so far.
            vectors: (rows, words, width): their vectors.
        """
        count, steps = written.size(1), features.size(1)
        places = torch.arange(count + 1, device=written.device)
        distances = places[-steps:, None] - places[:count]  # (steps, words)
        previous = nn.functional.pad(written, (1, 0), value=-1)
        repeats_bigram = previous[:, -steps:, None] == previous[:, None, :count]
        relations = distances.clamp(1, _DISTANCES) - 1 + _DISTANCES * repeats_bigram
        words = self.word(nn.functional.layer_norm(vectors, vectors.shape[-1:]))
        hidden = self.state(features)[:, :, None] + words[:, None] + self.relation(relations)
        return self.score(hidden.tanh())[..., 0].float() * (distances > 0)
