from typing import Any

from django.apps import AppConfig


def _retrain(**_: Any) -> None:
    from predictions.training.requests import request_run

    request_run()


class PredictionsConfig(AppConfig):
    name = "predictions"

    def ready(self) -> None:
        from curation.editing.bulk import records_changed

        records_changed.connect(_retrain)
