"""The Trainer, its optimizers and schedulers, and evaluation."""

from gistnlp.training._callbacks import TrainerCallback
from gistnlp.training._evaluation import evaluate, evaluator_for
from gistnlp.training._experiment import Experiment
from gistnlp.training._interrupts import TrainingInterrupted
from gistnlp.training._optimizers import Optimizer
from gistnlp.training._run_folder import seed_folders
from gistnlp.training._schedule import Stage
from gistnlp.training._schedulers import LearningRateScheduler
from gistnlp.training._seeds import summarize, train_seeds
from gistnlp.training._train import train

__all__ = [
    "Experiment",
    "LearningRateScheduler",
    "Optimizer",
    "Stage",
    "TrainerCallback",
    "TrainingInterrupted",
    "evaluate",
    "evaluator_for",
    "seed_folders",
    "summarize",
    "train",
    "train_seeds",
]
