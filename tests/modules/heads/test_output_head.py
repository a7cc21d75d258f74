import math

import pytest
import torch

from gistnlp.config import parse
from gistnlp.data import UNKNOWN_ID, Vocabulary
from gistnlp.modules import Decoded, Embedding
from gistnlp.modules.heads.output_head import OutputHead

SOURCE = torch.tensor([[2, 4, 2]])  # Ids 0 to 3 are the vocabulary; 4 is a new word; 5 is not in the source.


def head_and_step(gate, steps=1, dtype=torch.float32, **settings):
    head = OutputHead(2, 2, Embedding(Vocabulary({"tokens": ["a", "b"]}), 2), **settings).to(dtype)
    head.words.bias.data = torch.tensor([0.1, 0.2, 0.3, 0.4], dtype=dtype).log()
    head.gate.bias.data.fill_(gate)
    features = torch.zeros(1, steps, 2, dtype=dtype)
    return head, Decoded(features, features, torch.tensor([0.5, 0.3, 0.2], dtype=dtype).log().expand(1, steps, 3))


def losses(head, decoded):
    return head.losses(decoded, SOURCE, torch.tensor([[2, 3, 4, 5]]), torch.ones(1, 4, dtype=torch.bool))


def test_the_mixture_by_hand():
    head, decoded = head_and_step(math.log(3), steps=4)  # Generates with probability 0.75.
    expected = [0.075, 0.15, 0.225 + 0.25 * 0.7, 0.3, 0.25 * 0.3, 0]
    assert head.log_probs(decoded, SOURCE, 6, SOURCE[:, :0]).exp()[0].tolist() == pytest.approx(expected)
    assert (-losses(head, decoded)).exp().tolist() == pytest.approx([*expected[2:5], expected[1]])


def test_label_smoothing_counts_only_in_training():
    head, decoded = head_and_step(0.0, steps=4, label_smoothing=0.1)
    uniform = -sum(map(math.log, [0.1, 0.2, 0.3, 0.4])) / 4
    smoothed = losses(head, decoded).tolist()
    assert smoothed == pytest.approx((0.9 * losses(head.eval(), decoded) + 0.1 * uniform).tolist())


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16, torch.float16])
@pytest.mark.parametrize("gate", [-math.inf, math.inf])
def test_a_gate_of_exactly_zero_or_one_gives_a_finite_loss(gate, dtype):
    head, decoded = head_and_step(gate, steps=4, dtype=dtype)
    loss = losses(head, decoded).sum()
    loss.backward()
    assert loss < 200
    assert all(parameter.grad.isfinite().all() for parameter in head.parameters())


def test_a_mixture_of_softmaxes_is_the_weighted_mean_of_its_distributions():
    config = {"type": "mixture_of_softmaxes", "num_components": 2, "copy": False}
    head = parse(OutputHead, config).construct(input_dim=3, gate_dim=3, embedding=Embedding(Vocabulary(), 3))
    features = torch.randn(1, 1, 3)
    shares, states = head.shares(features[0, 0]).softmax(0), head.components(features[0, 0]).tanh().chunk(2)
    expected = sum(share * head.words(state).softmax(0) for share, state in zip(shares, states, strict=True))
    found = head.log_probs(Decoded(features, features, features), SOURCE, 2, SOURCE[:, :0]).exp()[0]
    torch.testing.assert_close(found, expected)


def repetition_head(copy=True):
    embedding = Embedding(Vocabulary({"tokens": ["a", "b"]}), 3)
    return OutputHead(3, 3, embedding, copy=copy, repetition_dim=4).eval()


def test_a_written_word_is_weighted_once_for_each_use():
    head, decoded = head_and_step(math.log(3), repetition_dim=4)
    before = torch.tensor([0.075, 0.15, 0.4, 0.3, 0.075, 0])
    written = torch.tensor([[2, 4, 2]])
    torch.testing.assert_close(head.log_probs(decoded, SOURCE, 6, written).exp()[0], before)  # It starts neutral.
    head.repetition.score.bias.data.fill_(math.log(0.5))
    weights = before * torch.tensor([1, 1, 0.25, 1, 0.5, 1])
    torch.testing.assert_close(head.log_probs(decoded, SOURCE, 6, written).exp()[0], weights / weights.sum())


@pytest.mark.parametrize("copy", [True, False])
@pytest.mark.parametrize("seed", range(10))
def test_the_loss_with_a_repetition_bias_is_that_of_the_whole_distribution_step_by_step(seed, copy):
    torch.manual_seed(seed)
    head, steps = repetition_head(copy), seed + 1
    torch.nn.init.normal_(head.repetition.score.weight)
    features, attention = torch.randn(2, steps, 3), torch.randn(2, steps, 3)
    source, targets = SOURCE.expand(2, -1), torch.randint(2, 6, (2, steps))
    mask = torch.arange(steps) < torch.tensor([[steps], [steps // 2 + 1]])
    found = head.losses(Decoded(features, features, attention), source, targets * mask, mask)
    words = targets.where(targets < 4 + copy, UNKNOWN_ID)
    expected = torch.zeros(2, steps)
    for step in range(steps):
        decoded = Decoded(*(tensor[:, step : step + 1] for tensor in (features, features, attention)))
        expected[:, step] = -head.log_probs(decoded, source, 6, words[:, :step]).gather(1, words[:, step, None])[:, 0]
    torch.testing.assert_close(found, expected[mask], atol=1e-3, rtol=1e-3)
