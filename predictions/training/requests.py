"""Asks for retraining. Any number of requests before a run starts make one run."""

from django.db import IntegrityError, transaction
from django.utils import timezone

from curation.jobs.waking import wake
from curation.models import Job
from predictions.models import Fit, Run
from predictions.snapshots.recipes import Stage


def request_run(stage: Stage = Stage.CORE, wake_worker: bool = True) -> None:
    """Make sure that a run of this stage will start after now."""
    if Run.objects.filter(stage=stage, state=Job.State.QUEUED).update(asked_at=timezone.now()):
        return
    try:
        with transaction.atomic():
            run = Run.objects.create(stage=stage)
    except IntegrityError:
        return  # Another process asked in the same moment.
    if wake_worker:
        wake(run)


def forget_failures() -> None:
    """Let the next run try again the models that failed, as after installing what they needed."""
    Fit.objects.exclude(error="").delete()
