from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("curation", "0003_earlier_actions")]

    operations = [
        migrations.RemoveIndex("finding", "finding_queue"),
        migrations.RenameField("finding", "gravity", "severity"),
        migrations.AlterModelOptions("finding", {"ordering": ["-severity", "id"]}),
        migrations.AddIndex("finding", models.Index(fields=["state", "-severity", "id"], name="finding_queue")),
    ]
