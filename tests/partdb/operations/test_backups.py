import json
import zipfile

from tests.processes import Site

EVERYTHING = """
import hashlib, json
from django.core import serializers
from django.apps import apps
from partdb.operations.database_copy import saved_models
tables = {}
for model in saved_models(apps):
    rows = serializers.serialize("python", model._base_manager.order_by("pk"))
    text = json.dumps(rows, default=str, sort_keys=True)
    tables[model._meta.label] = [len(rows), hashlib.sha256(text.encode()).hexdigest()]
print(json.dumps(tables))
"""
QUESTION = ("predict", "CCCOCCCC#N", "phenol", "--solvent", "toluene", "--against", "water")


def test_a_site_moves_from_sqlite_to_postgresql_and_back_with_every_row(team, sample_backup, tmp_path):
    with Site(tmp_path / "first", own_services=True) as first, Site(tmp_path / "back", own_services=True) as back:
        first.run("restore", sample_backup)
        team.run("backup", tmp_path / "team.zip")
        back.run("restore", tmp_path / "team.zip")
        rows = json.loads(first.python(EVERYTHING))
        assert rows["curation.HistoricalDescriptorSet"][0] > 200
        assert rows["auth.User"][0] == 1
        assert json.loads(team.python(EVERYTHING)) == rows == json.loads(back.python(EVERYTHING))
        assert first.run(*QUESTION).stdout == team.run(*QUESTION).stdout
    assert int(team.python("print(Reference.objects.create(citation='New').pk)")) > rows["curation.Reference"][0]


def test_a_damaged_backup_changes_nothing_and_a_good_one_saves_what_it_replaces(real_site, sample_backup, tmp_path):
    added = "Reference.objects.filter(citation='Added later')"
    real_site.python("Reference.objects.create(citation='Added later')")
    with zipfile.ZipFile(sample_backup) as whole, zipfile.ZipFile(tmp_path / "holed.zip", "w") as holed:
        part = next(name for name in whole.namelist() if name.startswith("parts/"))
        for name in set(whole.namelist()) - {part}:
            holed.writestr(name, whole.read(name))
    assert "nothing was changed" in real_site.run("restore", tmp_path / "holed.zip", check=False).stderr

    saved = real_site.run("restore", sample_backup).stderr.split(" to ")[-1].strip()
    assert real_site.python(f"print({added}.count())") == "0"
    real_site.run("restore", saved)
    assert real_site.python(f"print({added}.count())") == "1"
