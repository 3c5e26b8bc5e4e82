import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("curation", "0006_origin_and_confirmation"),
    ]

    operations = [
        migrations.AddField(
            model_name="finding",
            name="system",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="findings",
                to="curation.systemparameters",
            ),
        ),
        migrations.AlterField(
            model_name="finding",
            name="kind",
            field=models.CharField(
                choices=[
                    ("structure mismatch", "Structure mismatch"),
                    ("ambiguous structure", "Ambiguous structure"),
                    ("tautomer", "Tautomer"),
                    ("stereo mismatch", "Stereo mismatch"),
                    ("drawn flat", "Drawn flat"),
                    ("name mismatch", "Name mismatch"),
                    ("stale inchikey", "Stale InChIKey"),
                    ("respelled structure", "Respelled structure"),
                    ("cas check digit", "CAS check digit"),
                    ("cas date", "CAS number made a date"),
                    ("duplicate solute", "Duplicate solute"),
                    ("mcgowan volume", "McGowan volume"),
                    ("acidity without hydrogen", "Acidity without hydrogen"),
                    ("sources disagree", "Sources disagree"),
                    ("broken cycle", "Broken cycle"),
                    ("source note", "Source note"),
                    ("residual", "Residual"),
                    ("implausible descriptors", "Implausible descriptors"),
                    ("implausible value", "Implausible value"),
                    ("disputed value", "Disputed value"),
                    ("departed equation", "Departure from a published equation"),
                ],
                max_length=30,
            ),
        ),
    ]
