from typing import Any

from django.apps import AppConfig
from django.db.models.signals import post_delete, post_save


def _retrain(**_: Any) -> None:
    from predictions.training.requests import request_run

    request_run()


class PredictionsConfig(AppConfig):
    name = "predictions"

    def ready(self) -> None:
        from curation.changes import announce_change, records_changed

        records_changed.connect(_retrain)
        for signal in (post_save, post_delete):
            signal.connect(announce_change, self.get_model("Study"))
