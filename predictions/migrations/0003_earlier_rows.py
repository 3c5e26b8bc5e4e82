"""Numbers the earlier versions of studies, and rewrites the questions of stored batches."""

from collections import Counter

from django.db import migrations


def upgrade(apps, schema_editor):
    alias, versions = schema_editor.connection.alias, Counter()
    history = apps.get_model("predictions", "HistoricalStudy").objects.using(alias)
    for key, study in history.order_by("history_id").values_list("history_id", "id"):
        versions[study] += 1
        history.filter(history_id=key).update(version=versions[study])
    for study, version in versions.items():
        apps.get_model("predictions", "Study").objects.using(alias).filter(pk=study).update(version=version)
    for batch in apps.get_model("predictions", "PredictionBatch").objects.using(alias):
        key = batch.question.pop("property", "")
        batch.question["properties"] = [key] if key else []
        batch.save(update_fields=["question"])


class Migration(migrations.Migration):
    dependencies = [("predictions", "0002_change_sets")]
    operations = [migrations.RunPython(upgrade)]
