"""The Trainer, its optimizers and schedulers, and evaluation."""

from gistnlp.training.callbacks import TrainerCallback
from gistnlp.training.evaluation import evaluate, evaluator_for
from gistnlp.training.experiment import Experiment
from gistnlp.training.interrupts import TrainingInterrupted
from gistnlp.training.moving_average import MovingAverage
from gistnlp.training.optimizers import Optimizer
from gistnlp.training.run import train
from gistnlp.training.run_folder import seed_folders
from gistnlp.training.schedule import Stage
from gistnlp.training.schedulers import LearningRateScheduler
from gistnlp.training.seeds import summarize, train_seeds

__all__ = [
    "Experiment",
    "LearningRateScheduler",
    "MovingAverage",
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
