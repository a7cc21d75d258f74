"""The Trainer, its optimizers and schedulers, and evaluation."""

from gistnlp.training._evaluation import evaluate
from gistnlp.training._experiment import train
from gistnlp.training._optimizers import Optimizer
from gistnlp.training._schedulers import LearningRateScheduler

__all__ = ["LearningRateScheduler", "Optimizer", "evaluate", "train"]
