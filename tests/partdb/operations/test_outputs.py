"""No command overwrites its own input, or a file of the site."""

from pathlib import Path
from zipfile import ZipFile

import pytest
from django.core.management import CommandError, call_command
from django.db import connection

pytestmark = [pytest.mark.django_db, pytest.mark.any_database]
ROWS = "smiles,solvent,log_k\nCCO,hexane,1.5\n"
WRITERS = {
    "load": ("load", "rows.csv", "--dry-run", "--reference", "A paper", "--refused"),
    "predict": ("predict", "rows.csv", "-o"),
    "export": ("export", "solutes", "-o"),
    "verify": ("verify", "-o"),
    "backup": ("backup",),
}


@pytest.fixture(autouse=True)
def rows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("rows.csv").write_text(ROWS)
    return tmp_path / "rows.csv"


@pytest.fixture
def home(settings, tmp_path):
    settings.PARTDB_HOME, settings.PARTDB_SOURCES = tmp_path / "home", None
    settings.MEDIA_ROOT = settings.PARTDB_HOME / "files"
    parts = settings.STORAGES["parts"] | {"OPTIONS": {"location": settings.PARTDB_HOME / "parts"}}
    settings.STORAGES = settings.STORAGES | {"parts": parts}
    settings.PARTDB_HOME.mkdir()
    return settings.PARTDB_HOME


@pytest.mark.parametrize("command", ["load", "predict"])
@pytest.mark.parametrize("spelling", ["rows.csv", "folder/../rows.csv", "linked/rows.csv", "soft.csv", "hard.csv"])
def test_a_command_does_not_overwrite_its_input(rows, command, spelling):
    Path("folder").mkdir()
    Path("linked").symlink_to(rows.parent)
    Path("soft.csv").symlink_to(rows)
    Path("hard.csv").hardlink_to(rows)
    with pytest.raises(CommandError, match="is the file that this command reads"):
        call_command(*WRITERS[command], spelling)
    assert rows.read_text() == ROWS


@pytest.mark.parametrize("command", WRITERS)
@pytest.mark.parametrize(
    "name",
    ["partdb.sqlite3", "partdb.sqlite3-wal", "broker.sqlite3", "secret-key", "parts/ab/abc", "files/imports/abc"],
)
def test_a_command_does_not_write_through_a_link_to_a_file_of_the_site(home, command, name):
    (home / name).parent.mkdir(parents=True, exist_ok=True)
    (home / name).write_text("precious")
    Path("out.csv").symlink_to(home / name)
    with pytest.raises(CommandError, match="belongs to the site"):
        call_command(*WRITERS[command], "out.csv")
    assert (home / name).read_text() == "precious"


@pytest.mark.parametrize(
    "name", ["partdb.sqlite3-shm", "PARTDB.sqlite3-WAL", "parts", "files/new.zip", "sources/freesolv/database.txt"]
)
def test_a_name_is_kept_for_the_site_before_its_file_exists(home, name):
    with pytest.raises(CommandError, match="belongs to the site"):
        call_command("backup", home / name)


def test_a_database_outside_the_home_folder_is_protected_too(home, tmp_path, monkeypatch):
    monkeypatch.setitem(connection.settings_dict, "NAME", str(tmp_path / "elsewhere.db"))
    monkeypatch.setattr(connection, "vendor", "sqlite")
    with pytest.raises(CommandError, match="belongs to the site"):
        call_command("predict", "CCO", "-o", "elsewhere.db")


def test_an_earlier_output_is_replaced_even_in_the_home_folder(home):
    (home / "answers.csv").write_text("old")
    call_command("predict", "CCO", "-o", home / "answers.csv")
    assert "CCO" in (home / "answers.csv").read_text()


def test_a_backup_replaces_only_a_backup(empty_site, tmp_path):
    empty_site.run("init", "--empty", "--no-train")
    with ZipFile(tmp_path / "thesis.zip", "w") as other:
        other.writestr("chapter.txt", "Years of work")
    for file in (tmp_path / "thesis.zip", tmp_path / "rows.csv"):
        before = file.read_bytes()
        assert "is not a partdb backup" in empty_site.run("backup", file, check=False).stderr
        assert file.read_bytes() == before
    assert "belongs to the site" in empty_site.run("backup", "partdb.sqlite3", check=False).stderr

    (tmp_path / "nightly.zip").touch()
    (tmp_path / "latest.zip").symlink_to(tmp_path / "nightly.zip")
    for name in ("nightly.zip", "latest.zip"):
        empty_site.run("backup", tmp_path / name)
    assert (tmp_path / "latest.zip").is_symlink()
    assert "database.sqlite3" in ZipFile(tmp_path / "nightly.zip").namelist()
