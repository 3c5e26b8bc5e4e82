"""The Celery app, for `celery -A partdb.celery`."""

import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "partdb.settings")

app = Celery("partdb")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
