"""The Trainer, its optimizers and schedulers, and evaluation."""

from gistnlp.training import trackers  # noqa: F401
from gistnlp.training.callbacks import TrainerCallback
from gistnlp.training.evaluation import evaluate
from gistnlp.training.interrupts import TrainingInterrupted
from gistnlp.training.moving_average import MovingAverage
from gistnlp.training.optimizers import Optimizer
from gistnlp.training.run import train
from gistnlp.training.schedulers import Clock, LearningRateScheduler
from gistnlp.training.seeds import train_seeds
from gistnlp.training.sweeps import sweep

__all__ = [
    "Clock",
    "LearningRateScheduler",
    "MovingAverage",
    "Optimizer",
    "TrainerCallback",
    "TrainingInterrupted",
    "evaluate",
    "sweep",
    "train",
    "train_seeds",
]
