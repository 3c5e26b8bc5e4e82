"""What curators did under format 1 can be seen and undone after the upgrade.

format-1/curated.zip is the backup of a site of made-up records, on which format 1 did this, in this order:

1. Import 3, approved: cis- and trans-2-butene, drawn flat, with the melting points −139 and −106 °C.
2. Imports 4 to 6, approved: a log K in butyl acetate; a melting point of +78 °C, which made that solvent solid; and
   L of ethanol as 1.94.
3. Import 7, a contributor's drafts: the boiling point of 1-iodopentane.
4. Import 8, the same contributor's: its melting point. A curator approved this import, and so the draft solute.
5. Import 9, the contributor's: L of ethanol as 1.49. A curator accepted the proposal.
6. A curator merged trans-2-butene into cis-2-butene, and corrected the melting point to −78 °C.
7. Import 10, approved: the new property `odour`.
"""

import json
from pathlib import Path

LOOK = """
import json
from predictions.training.freezing import freeze
records = freeze()
print(json.dumps({
    "melting": dict(Measurement.objects.approved().filter(property__key="mp").values_list("value", "solute__name")),
    "iodopentane": Solute.objects.get(smiles="CCCCCI").status,
    "L": DescriptorSet.objects.get().L,
    "state": records.phases.set_index("form").state["CCCCOC(C)=O"],
    "deletable": list(Property.objects.filter(built_in=False).values_list("key", flat=True)),
}))
"""
UNDO = """
from curation.editing.undoing import undo
from curation.importing.commit.undoing import undo as undo_import
curator = User.objects.get(username="curator")
undo(ChangeSet.objects.get(kind="merge"), user=curator)
for key in (10, 9, 8):
    assert undo_import(ImportBatch.objects.get(pk=key), curator).obstacles == []
"""


def test_the_imports_and_merges_of_format_1_can_be_undone(empty_site):
    empty_site.run("restore", Path(__file__).with_name("format-1") / "curated.zip")
    assert json.loads(empty_site.python(LOOK)) == {
        "melting": {"-139.0": "cis", "-106.0": "cis", "-78.0": "Butyl acetate", "-85.6": "iodopentane"},
        "iodopentane": "approved",
        "L": 1.49,
        "state": "liquid",
        "deletable": ["odour"],
    }
    assert json.loads(empty_site.python(UNDO + LOOK)) == {
        "melting": {"-139.0": "cis", "-106.0": "trans", "-78.0": "Butyl acetate"},
        "iodopentane": "draft",
        "L": 1.94,
        "state": "liquid",
        "deletable": [],
    }


def test_the_upgrade_gives_the_built_in_properties_their_meanings(empty_site):
    empty_site.run("restore", Path(__file__).with_name("format-1") / "curated.zip")
    code = "from curation.domain.quantities import BUILT_IN_QUANTITIES as defined\n"
    code += "print([each.key for each in Property.objects.all() if each.spec != defined.get(each.key)])"
    assert empty_site.python(code) == "['odour']"
