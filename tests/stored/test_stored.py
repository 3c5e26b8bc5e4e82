"""What an earlier version stored must open in this one, whole, with the same predictions.

Each folder here holds a backup of a small site, and what that site answered. To add one for a new format:

    python -m tests.stored.test_stored NAME
"""

import io
import os
import sys
import tempfile
from pathlib import Path

import pandas as pd
import pytest

HERE = Path(__file__).parent
STRUCTURES = ("phenol", "benzene", "CCCOCCCC#N", "Clc1ccc(CCN)cc1")
STUDY = """
Study.objects.create(
    key="liver_line", title="A line", property=Property.objects.get(key="log_p_liver"), features=["rdkit"],
    learner="replacement", settings={"terms": 2}, folds=3,
)
"""
COMMANDS = {
    "descriptors.csv": ("predict", *STRUCTURES),
    "log_k.csv": ("predict", *STRUCTURES, "--solvent", "toluene", "--solvent", "CCOCCOCC", "--against", "water"),
    "brown2022.csv": ("predict", *STRUCTURES, "--solvent", "CCOCCOCC", "--method", "brown2022"),
    "property.csv": ("predict", *STRUCTURES, "--property", "log_p_liver", "--estimate"),
    "study.csv": ("predict", *STRUCTURES, "--property", "liver_line"),
    "counts.csv": (
        *("shell", "--verbosity=0", "--command"),
        "print('kind,count')\n"
        "for kind in Solute, Solvent, DescriptorSet, Measurement, HistoricalDescriptorSet, User, SnapshotEntry:\n"
        "    print(f'{kind.__name__},{kind.objects.count()}')",
    ),
}
WITHOUT_VERDICTS = ("format-1", "format-2")


@pytest.mark.parametrize("backup", sorted(HERE.glob("*/backup.zip")), ids=lambda path: path.parent.name)
def test_a_stored_site_opens_with_the_same_predictions(empty_site, backup):
    empty_site.run("restore", backup)
    for name, command in COMMANDS.items():
        expected = pd.read_csv(backup.with_name(name)).drop(columns="note", errors="ignore")
        found = pd.read_csv(io.StringIO(empty_site.run(*command).stdout))
        if name == "log_k.csv" and backup.parent.name in WITHOUT_VERDICTS:
            # The rule has changed, and the answer says so. It still lies well within the interval that was given.
            assert found.note.str.contains("may differ from what partdb 0.1.0 gave").all()
            assert ((found.log_k - expected.log_k).abs() < (expected.log_k_high - expected.log_k) / 2).all()
            expected = expected.drop(columns=expected.filter(like="log_k").columns)
        pd.testing.assert_frame_equal(found[expected.columns], expected, atol=2e-3)


def store(folder):
    from tests.processes import Site

    with tempfile.TemporaryDirectory() as home, Site(home, own_services=True) as site:
        site.fill_with_sample()
        site.python(STUDY)
        site.run("train")
        folder.mkdir()
        site.run("backup", folder / "backup.zip")
        for name, command in COMMANDS.items():
            (folder / name).write_text(site.run(*command).stdout)


if __name__ == "__main__":
    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    store(HERE / sys.argv[1])
