from typing import Any

from django.apps import AppConfig


def _retrain(**_: Any) -> None:
    from predictions.training.requests import request_run

    request_run()


def _phases_with_equation(**_: Any) -> set[str]:
    from predictions.serving.live import open_predictor

    return {key for system in open_predictor().systems for key in (system.solvent, system.against)}


def _reasons_to_dispute(measurements: Any, **_: Any) -> list[str]:
    from predictions.checks.forecast import reasons_to_dispute
    from predictions.serving.live import open_predictor

    return reasons_to_dispute(open_predictor(), measurements)


class PredictionsConfig(AppConfig):
    name = "predictions"

    def ready(self) -> None:
        from curation.editing.bulk import records_changed
        from curation.importing.match.forecast import disputes_wanted
        from curation.importing.parse.wet_equations import equations_wanted

        records_changed.connect(_retrain)
        equations_wanted.connect(_phases_with_equation)
        disputes_wanted.connect(_reasons_to_dispute)
