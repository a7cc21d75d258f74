import pytest
import torch
from torch.testing import assert_close

from gistnlp.config import parse
from gistnlp.modules import Seq2SeqEncoder
from gistnlp.modules.encoders.ragged import Sequences


def by_the_paper(encoder, utterances, partners):
    """Equations 7 to 14, one utterance at a time."""

    def read(lstm, inputs):
        return lstm(inputs, Sequences(torch.arange(len(inputs)) == 0))

    first = [read(encoder.utterance_lstm, words) for words in utterances]
    states = []
    for words, own, partner in zip(utterances, first, partners, strict=True):
        other = (own @ first[partner].T / 6**0.5).softmax(-1) @ first[partner]
        parts = [own, other, own - other, own * other] if encoder.attention else [own]
        states.append(read(encoder.dense_lstm, torch.cat(parts + [words] * encoder.dense_connection, -1)))
    return torch.cat(states)


@pytest.mark.parametrize("dense_connection", [True, False])
@pytest.mark.parametrize("co_attention", [True, False])
def test_the_encoder_follows_the_equations_for_any_number_of_turns(co_attention, dense_connection):
    settings = {"co_attention": co_attention, "dense_connection": dense_connection, "memory": "pass_through"}
    encoder = parse(Seq2SeqEncoder, {"type": "dialogue", "hidden_size": 3, **settings}).construct(input_dim=4)
    dialogues = [([2, 3, 1, 2], [1, 0, 3, 2]), ([3, 1, 2], [1, 0, 1]), ([4], [0])]
    inputs, segments = torch.randn(3, 8, 4), torch.zeros(3, 8, dtype=torch.long)
    for row, (lengths, _) in enumerate(dialogues):
        segments[row, : sum(lengths)] = torch.repeat_interleave(torch.tensor(lengths))
    mask = torch.arange(8) < torch.tensor([[8], [6], [4]])
    states = encoder(inputs, mask, segments)
    for row, (lengths, partners) in enumerate(dialogues):
        assert_close(states[row][mask[row]], by_the_paper(encoder, inputs[row][mask[row]].split(lengths), partners))


def test_any_encoder_reads_each_utterance_alone():
    gru = {"type": "gru", "hidden_size": 3, "bidirectional": True}
    settings = {"utterance_encoder": gru, "dense_encoder": "pass_through", "co_attention": False}
    config = {"type": "dialogue", "memory": "pass_through", "dense_connection": False, **settings}
    encoder, inputs = parse(Seq2SeqEncoder, config).construct(input_dim=4), torch.randn(1, 6, 4)
    mask = torch.ones(1, 6, dtype=torch.bool)
    alone = [encoder.utterance_lstm.encoder(part, mask[:, : part.size(1)]) for part in inputs.split([2, 3, 1], 1)]
    assert_close(encoder(inputs, mask, torch.tensor([[0, 0, 1, 1, 1, 2]])), torch.cat(alone, 1))
