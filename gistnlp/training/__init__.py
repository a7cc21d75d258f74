"""The Trainer, its optimizers and schedulers, and evaluation."""

from gistnlp.training._callbacks import TrainerCallback
from gistnlp.training._evaluation import evaluate
from gistnlp.training._optimizers import Optimizer
from gistnlp.training._schedulers import LearningRateScheduler
from gistnlp.training._train import train

__all__ = ["LearningRateScheduler", "Optimizer", "TrainerCallback", "evaluate", "train"]
