"""What a snapshot is fitted on: the approved records, and the studies that are switched on."""

import pandas as pd

from curation.domain.records import TABLES, Records, as_table
from curation.models.freezing import consistent_view, freeze_records
from predictions.models import Study


def freeze() -> Records:
    studies = Study.objects.filter(enabled=True).select_related("property")
    with consistent_view():
        records, rows = freeze_records(), [(each.pk, each.key, each.as_json()) for each in studies]
    return records.replace(studies=as_table("studies", pd.DataFrame(rows, columns=list(TABLES["studies"]))))
