import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from gistnlp.config import parse
from gistnlp.training import LearningRateScheduler, Optimizer
from gistnlp.training.schedulers import Clock


def rates(config, clocks):
    scheduler = parse(LearningRateScheduler, config).construct()
    return [scheduler.rate(1.0, clock) for clock in clocks]


def test_schedules_by_hand():
    steps = [Clock(step, 6, step - 1, []) for step in range(1, 7)]
    assert rates({"type": "linear_with_warmup", "warmup_ratio": 1 / 3}, steps) == [0.5, 1, 1, 0.75, 0.5, 0.25]
    assert rates({"type": "step", "step_size": 2, "gamma": 0.5}, steps) == [1, 1, 0.5, 0.5, 0.25, 0.25]
    assert rates({"type": "multi_step", "milestones": [1, 4], "gamma": 0.5}, steps) == [1, 0.5, 0.5, 0.5, 0.25, 0.25]
    assert rates({"type": "exponential", "gamma": 0.5}, steps[:3]) == [1, 0.5, 0.25]
    fixed = {"type": "linear_with_warmup", "warmup_steps": 2, "num_epochs": 2, "num_steps_per_epoch": 2}
    assert rates(fixed, steps) == [0.5, 1, 1, 0.5, 0, 0]
    noam = {"type": "noam", "model_size": 16, "warmup_steps": 4, "factor": 2}
    assert rates(noam, [Clock(step, 99, 0, []) for step in (1, 4, 16)]) == [1 / 16, 1 / 4, 1 / 8]


def test_polynomial_decay_and_the_triangle_by_hand():
    steps = [Clock(step, 6, 0, []) for step in range(1, 9)]
    decay = {"type": "polynomial_decay", "warmup_steps": 2, "power": 2, "end_learning_rate": 0.2}
    assert rates(decay, steps) == pytest.approx([0, 0.5, 1, 0.65, 0.4, 0.25, 0.2, 0.2])
    triangle = {"type": "slanted_triangular", "cut_frac": 0.34, "ratio": 5}
    assert rates(triangle, steps) == pytest.approx([0.2, 0.6, 1, 0.8, 0.6, 0.4, 0.2, 0.2])


def test_layers_thaw_from_the_top_at_rates_of_their_own():
    settings = {"type": "slanted_triangular", "cut_frac": 0.5, "ratio": 2, "decay_factor": 0.1}
    settings |= {"gradual_unfreezing": True, "discriminative_fine_tuning": True}
    top, low = ([Clock(n + 1, 6, n // 2, [], 3, depth, groups=2) for n in range(6)] for depth in (0, 1))
    assert rates(settings, top) == pytest.approx([0.5, 1, 0.5, 0.75, 1, 0.75])
    assert rates(settings, low) == pytest.approx([0, 0, 0.05, 0.075, 0.1, 0.075])


@given(st.integers(1, 5), st.integers(1, 3))
def test_cosine_matches_torchs(first, factor):
    optimizer = torch.optim.SGD([torch.zeros(1)], lr=1.0)
    reference = torch.optim.lr_scheduler.CosineAnnealingWarmRestarts(optimizer, first, factor, eta_min=0.1)
    expected = [(reference.get_last_lr()[0], optimizer.step(), reference.step())[0] for _ in range(20)]
    settings = {"type": "cosine", "t_initial": first, "t_mul": factor, "eta_min": 0.1}
    assert rates(settings, [Clock(1, 1, epoch, []) for epoch in range(20)]) == pytest.approx(expected)


@given(st.lists(st.integers(0, 5), max_size=15), st.integers(0, 2), st.integers(0, 2), st.sampled_from(["rel", "abs"]))
def test_reduce_on_plateau_matches_torchs(scores, patience, cooldown, mode):
    settings = {"factor": 0.5, "patience": patience, "min_lr": 0.1, "cooldown": cooldown}
    settings |= {"threshold": 1.1 if mode == "abs" else 0.3, "threshold_mode": mode}
    optimizer = torch.optim.SGD([torch.zeros(1)], lr=1.0)
    reference = torch.optim.lr_scheduler.ReduceLROnPlateau(optimizer, "max", **settings)
    for score in scores:
        reference.step(score)
    assert rates({"type": "reduce_on_plateau", **settings}, [Clock(1, 1, 0, scores)]) == [
        optimizer.param_groups[0]["lr"]
    ]


@pytest.mark.parametrize(
    ("name", "reference", "settings"),
    [
        ("adam", torch.optim.Adam, {"betas": (0.5, 0.9), "eps": 0.1}),
        ("adamw", torch.optim.AdamW, {"betas": (0.5, 0.9), "eps": 0.1}),
        ("adamax", torch.optim.Adamax, {"betas": (0.5, 0.9), "eps": 0.1}),
        ("adagrad", torch.optim.Adagrad, {"initial_accumulator_value": 0.1, "lr_decay": 0.2}),
        ("sgd", torch.optim.SGD, {"momentum": 0.5, "dampening": 0.1}),
        ("sgd", torch.optim.SGD, {"momentum": 0.5, "nesterov": True}),
        ("adam", torch.optim.Adam, {"betas": (0.5, 0.1), "amsgrad": True}),
        ("huggingface_adamw", torch.optim.AdamW, {}),
        ("adadelta", torch.optim.Adadelta, {"rho": 0.5, "eps": 0.1}),
        ("rmsprop", torch.optim.RMSprop, {"alpha": 0.5, "momentum": 0.3, "centered": True}),
        ("averaged_sgd", torch.optim.ASGD, {"lambd": 0.1, "alpha": 0.5}),
    ],
)
def test_optimizers_pass_their_settings_on(name, reference, settings):
    settings = settings | {"lr": 0.1, "weight_decay": 0.3}
    ours, theirs = torch.nn.Parameter(torch.ones(2)), torch.nn.Parameter(torch.ones(2))
    optimizers = [
        parse(Optimizer, {"type": name, **settings}).construct(model_parameters=[("weight", ours)]),
        reference([theirs], **settings),
    ]
    for gradient in torch.randn(3, 2):
        ours.grad, theirs.grad = gradient.clone(), gradient.clone()
        for optimizer in optimizers:
            optimizer.step()
    torch.testing.assert_close(ours, theirs)
