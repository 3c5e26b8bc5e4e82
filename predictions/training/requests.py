"""Asks for retraining. Any number of requests before a run starts make one run."""

from django.db import IntegrityError, transaction
from django.utils import timezone

from curation.models import Job
from curation.waking import wake
from predictions.models import Fit, Run
from predictions.snapshots.recipes import Stage


def task_for(stage: Stage) -> str:
    return "predictions.tasks.train_core" if stage is Stage.CORE else "predictions.tasks.train_models"


def request_run(stage: Stage = Stage.CORE, wake_worker: bool = True) -> None:
    """Make sure that a run of this stage will start after now."""
    if Run.objects.filter(stage=stage, state=Job.State.QUEUED).update(asked_at=timezone.now()):
        return
    try:
        with transaction.atomic():
            Run.objects.create(stage=stage)
    except IntegrityError:
        return  # Another process asked in the same moment.
    if wake_worker:
        wake(task_for(stage))


def forget_failures() -> None:
    """Let the next run try again the models that failed, as after installing what they needed."""
    Fit.objects.exclude(error="").delete()
