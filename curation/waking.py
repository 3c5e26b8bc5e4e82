"""Wakes workers. A message carries no work of its own, so losing one only delays a job until the timer fires."""

import logging

from django.conf import settings
from django.db import transaction
from django.utils.module_loading import import_string

logger = logging.getLogger(__name__)


def wake(task: str) -> None:
    """Send the Celery task of that name, once the current transaction has committed."""

    def send() -> None:
        try:
            import_string(settings.PARTDB_CELERY_APP).send_task(task, retry=False)
        except Exception as error:
            logger.warning("Could not wake a worker for %s; the timer will. %s", task, error)

    transaction.on_commit(send)
