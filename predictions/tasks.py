"""Celery tasks. Each only looks for waiting jobs, so it may be sent twice, or never, without harm."""

from celery import shared_task

from predictions.snapshots.recipes import Stage
from predictions.training.requests import request_run
from predictions.training.runs import work_through


@shared_task
def train_core() -> None:
    work_through(Stage.CORE)


@shared_task
def train_models() -> None:
    work_through(Stage.MODELS, Stage.STUDIES)


@shared_task
def check_records() -> None:
    """Catches what sent no signal, such as `update()` or raw SQL, and mends damaged parts."""
    request_run()
