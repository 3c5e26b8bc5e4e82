"""The recipes of a site's studies, with their slow features cached in its data folder."""

from django.conf import settings

from curation.domain.records import Records
from predictions.methods.studies.recipes import study_recipes
from predictions.snapshots.recipes import Recipe


def recipes(records: Records) -> list[Recipe]:
    return study_recipes(records, settings.PARTDB_HOME / "features" if settings.configured else None)
