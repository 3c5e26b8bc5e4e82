"""A restore works when it is needed, refuses when it would do harm, and gives no id out twice."""

import json
import shutil
import signal
import sqlite3
import struct
import time
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.processes import Site, eventually

ROOT = Path(__file__).parents[3]
RELEASED = ROOT / "tests/stored/format-1/backup.zip"
CITATIONS = "print(*Reference.objects.filter(citation__startswith='Mine').values_list('citation', flat=True))"
NEXT_IDS = "print(Reference.objects.create(citation='Next').pk, ImportBatch.objects.create(state='done').pk)"
DELETE_THE_NEWEST = """
made = [Reference.objects.create(citation='Deleted'), ImportBatch.objects.create(state='done')]
print(*[each.pk for each in made])
for each in made:
    each.delete()
"""
LATER_MIGRATION = """
from django.db import migrations, models

def mark(apps, editor):
    references = apps.get_model("curation", "Reference").objects{using}
    references.filter(citation="Mine").update(citation="Mine, migrated")

class Migration(migrations.Migration):
    dependencies = [("curation", "{latest}")]
    operations = [
        # SQLite makes these tables anew, and forgets how far their ids had come.
        migrations.AddField("reference", "passing", models.IntegerField(default=1)),
        migrations.RemoveField("reference", "passing"),
        migrations.AddField("importbatch", "passing", models.IntegerField(default=1)),
        migrations.RemoveField("importbatch", "passing"),
        migrations.RunPython(mark),
    ]
"""


@pytest.fixture(scope="module")
def untrained_template(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("untrained_template")) as site:
        site.run("init", "--empty", "--no-train")
        site.python("Reference.objects.create(citation='Mine')")
        site.deleted_ids = [int(each) for each in site.python(DELETE_THE_NEWEST).split()]
        site.backup = tmp_path_factory.mktemp("backup") / "small.zip"
        site.run("backup", site.backup)
        yield site


@pytest.fixture
def site(untrained_template, tmp_path):
    """An untrained site with the reference "Mine", whose newest reference and import have been deleted."""
    with Site(tmp_path / "site", copy_of=untrained_template) as site:
        site.backup, site.deleted_ids = untrained_template.backup, untrained_template.deleted_ids
        yield site


def next_ids(site):
    return [int(each) for each in site.python(NEXT_IDS).split()]


def refusal(site, *command):
    done = site.run(*command, check=False)
    assert done.returncode == 1
    assert "Traceback" not in done.stderr
    return done.stderr


def with_member(backup, name, content, folder):
    """Copy the backup, with that member replaced, or left out if `content` is None."""
    with zipfile.ZipFile(backup) as whole, zipfile.ZipFile(folder / "changed.zip", "w") as changed:
        for each in whole.namelist():
            if each != name:
                changed.writestr(each, whole.read(each))
        if content is not None:
            changed.writestr(name, content)
    return folder / "changed.zip"


def after_sql(backup, script, folder):
    """Copy the backup, with the script run on its database."""
    file = Path(zipfile.ZipFile(backup).extract("database.sqlite3", folder))
    with closing(sqlite3.connect(file)) as database:
        database.executescript(script)
    return with_member(backup, file.name, file.read_bytes(), folder)


def with_bad_deflate(backup, name, folder):
    content, start = bytearray(backup.read_bytes()), zipfile.ZipFile(backup).getinfo(name).header_offset
    content[start + 30 + sum(struct.unpack_from("<HH", content, start + 26))] = 0b111  # No block has this type.
    (folder / "changed.zip").write_bytes(content)
    return folder / "changed.zip"


def cut_short(backup, folder):
    (folder / "changed.zip").write_bytes(backup.read_bytes()[:-200])
    return folder / "changed.zip"


def with_torn_middle(database):
    third = len(database) // 3
    return database[:third] + b"\xff" * third + database[2 * third :]


def upgrade(site, folder, using=".using(editor.connection.alias)"):
    """Install a later version, which has one more migration of the schema and the data."""
    later = shutil.copytree(ROOT / "curation/migrations", folder / "later_migrations")
    latest = max(later.glob("0*.py")).stem
    (later / "9999_later.py").write_text(LATER_MIGRATION.format(latest=latest, using=using))
    (folder / "later.py").write_text(
        "from partdb.settings import *\nMIGRATION_MODULES = {'curation': 'later_migrations'}"
    )
    site.variables |= {"DJANGO_SETTINGS_MODULE": "later", "PYTHONPATH": f"{folder}:{ROOT}"}


DAMAGE = {
    "cut short": cut_short,
    "deflate stream": lambda backup, to: with_bad_deflate(backup, "database.sqlite3", to),
    "no JSON": lambda backup, to: with_member(backup, "backup.json", b"{\xff", to),
    "other JSON": lambda backup, to: with_member(backup, "backup.json", json.dumps({"format": "1"}), to),
    "no database": lambda backup, to: with_member(backup, "database.sqlite3", None, to),
    "empty database": lambda backup, to: with_member(backup, "database.sqlite3", b"", to),
    "no SQLite": lambda backup, to: with_member(backup, "database.sqlite3", b"rot" * 999, to),
    "torn pages": lambda backup, to: with_member(
        backup, "database.sqlite3", with_torn_middle(zipfile.ZipFile(backup).read("database.sqlite3")), to
    ),
    "no table": lambda backup, to: after_sql(backup, "DROP TABLE curation_listing", to),
    "dangling row": lambda backup, to: after_sql(backup, "DELETE FROM django_content_type", to),
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.any_database
def test_a_damaged_backup_is_refused_in_words_and_changes_nothing(site, tmp_path, damage):
    assert "nothing was changed" in refusal(site, "restore", DAMAGE[damage](site.backup, tmp_path))
    assert site.python(CITATIONS) == "Mine"
    assert not list(site.home.glob("before-restore-*"))


def test_a_damaged_part_is_found_before_any_is_stored(empty_site, tmp_path):
    last = max(name for name in zipfile.ZipFile(RELEASED).namelist() if name.startswith("parts/"))
    assert "nothing was changed" in refusal(empty_site, "restore", with_bad_deflate(RELEASED, last, tmp_path))
    assert not (empty_site.home / "parts").exists()


@pytest.mark.parametrize("spoil", [lambda _: b"rot" * 999, lambda whole: whole[:50_000], with_torn_middle])
@pytest.mark.any_database
def test_a_damaged_database_is_set_aside_and_replaced(untrained_template, tmp_path, spoil):
    with Site(tmp_path, own_services=True) as site:
        damaged = spoil(zipfile.ZipFile(untrained_template.backup).read("database.sqlite3"))
        (site.home / "partdb.sqlite3").write_bytes(damaged)
        assert "partdb restore" in refusal(site, "backup", "useless.zip")
        said = site.run("restore", untrained_template.backup).stderr
        (aside,) = site.home.glob("before-restore-*/partdb.sqlite3")
        assert str(aside.parent) in said
        assert aside.read_bytes()[100:] == damaged[100:]  # Opening a database may change its header.
        assert site.python(CITATIONS) == "Mine"


@pytest.mark.parametrize(
    "part",
    ["web", *(pytest.param(part, marks=pytest.mark.any_database) for part in ("core", "timer", "another WSGI server"))],
)
def test_a_restore_is_refused_while_a_part_of_the_site_runs_and_not_after(site, part):
    site.variables["PARTDB_TIMER_SECONDS"] = "600"
    if part == "web":
        process = site.serve("--only", "web")
    elif part == "another WSGI server":
        process = site.start(program=["-m", "waitress", "--listen=127.0.0.1:0", "partdb.wsgi:application"])
        eventually(lambda: any(each.status == "LISTEN" for each in process.net_connections()))
    else:
        process = site.start("serve", "--only", part)
        eventually(lambda: site.python("print(Heartbeat.objects.count())") == "1")
    site.python("Reference.objects.create(citation='Mine too')")
    assert "Stop" in refusal(site, "restore", site.backup)
    assert "Mine too" in site.python(CITATIONS)

    process.send_signal(signal.SIGTERM)
    process.wait(30)
    site.run("restore", site.backup, timeout=60)
    assert site.python(CITATIONS) == "Mine"


def test_a_web_server_on_another_machine_is_noticed_even_after_postgresql_restarted(tmp_path, postgres):
    with (
        Site(tmp_path / "here", own_services=True, DATABASE_URL=postgres.url) as here,
        Site(tmp_path / "there", own_services=True, DATABASE_URL=postgres.url) as there,
    ):
        there.serve("--only", "web")
        postgres.crash()
        postgres.start()
        time.sleep(2)  # The server looks after its lock once a second.
        assert "Stop" in refusal(here, "restore", RELEASED)


def test_nothing_starts_during_a_restore(site):
    pause = "from partdb.operations.site_lock import *\nwith sole_use(): print('held', flush=True); time.sleep(99)"
    restore = site.start("shell", "--command", f"import time\n{pause}")
    eventually(lambda: restore.poll() is not None or "held" in restore.log.read_text())
    assert "being restored" in site.run("serve", "--only", "timer", check=False, timeout=30).stderr


def test_no_id_is_given_out_again_on_a_new_site(site, empty_site):
    empty_site.run("restore", site.backup)
    assert next_ids(empty_site) == [each + 1 for each in site.deleted_ids]


def test_no_id_in_the_history_of_a_released_backup_is_given_out_again(empty_site, tmp_path):
    """Version 0.1.0 did not save how far the ids had come, so only the history tells."""
    deleted = "UPDATE curation_historicalreference SET id = 900, batch_id = 70 WHERE history_id = 1"
    empty_site.run("restore", after_sql(RELEASED, deleted, tmp_path))
    assert next_ids(empty_site) == [901, 71]


def test_a_backup_before_an_upgrade_changes_nothing_and_is_migrated_when_restored(site, empty_site, tmp_path):
    upgrade(site, tmp_path / "installed")
    site.run("backup", tmp_path / "before.zip")
    assert "[ ] 9999_later" in site.run("showmigrations", "curation").stdout
    saved = zipfile.ZipFile(tmp_path / "before.zip").read("database.sqlite3")
    assert b"9999_later" not in saved

    upgrade(empty_site, tmp_path / "installed too")
    empty_site.run("restore", tmp_path / "before.zip")
    assert empty_site.python(CITATIONS) == "Mine, migrated"
    assert next_ids(empty_site) == [each + 1 for each in site.deleted_ids]


def test_no_id_is_given_out_again_after_an_upgrade(site, tmp_path):
    upgrade(site, tmp_path / "installed")
    site.run("init", "--empty", "--no-train")
    assert next_ids(site) == [each + 1 for each in site.deleted_ids]


def test_a_site_that_is_not_upgraded_yet_is_saved_as_it_is_and_restored(site, tmp_path):
    upgrade(site, tmp_path / "installed")
    site.run("restore", site.backup)
    (saved,) = site.home.glob("before-restore-*.zip")
    assert b"9999_later" not in zipfile.ZipFile(saved).read("database.sqlite3")
    assert site.python(CITATIONS) == "Mine, migrated"


def test_a_migration_of_the_backup_cannot_reach_the_site(site, tmp_path):
    upgrade(site, tmp_path / "installed", using="")
    assert "schema_editor.connection.alias" in refusal(site, "restore", site.backup)
    assert site.python(CITATIONS) == "Mine"


def test_a_backup_does_not_create_a_site(empty_site):
    assert "no site" in refusal(empty_site, "backup", "nothing.zip")
    assert "[X]" not in empty_site.run("showmigrations").stdout


@pytest.mark.any_database
def test_a_restore_goes_back_to_before_an_upgrade(untrained_template, tmp_path):
    with Site(tmp_path / "site", own_services=True) as site:
        earlier_version = dict(site.variables)
        upgrade(site, tmp_path / "installed")
        site.run("restore", untrained_template.backup)
        site.variables = earlier_version
        assert "newer partdb" in refusal(site, "backup", "partial.zip")
        assert "Moved it to" in site.run("restore", untrained_template.backup).stderr
        assert site.python(CITATIONS) == "Mine"


def test_a_postgresql_database_that_cannot_be_saved_is_left_alone(untrained_template, tmp_path, postgres):
    with Site(tmp_path, own_services=True, DATABASE_URL=postgres.url) as site:
        site.run("init", "--empty", "--no-train")
        site.python("from django.db import connection; connection.cursor().execute('DROP TABLE curation_listing')")
        assert "Create an empty database" in refusal(site, "restore", untrained_template.backup)
        assert site.python("print(User.objects.count())") == "1"
