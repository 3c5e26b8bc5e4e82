"""Rows in the published file's layout, with round textbook values."""

import pytest

from curation.domain.entries import Refused
from curation.domain.quantities import PKA_ACID, PKA_BASE
from curation.sources import pka


@pytest.fixture
def entry_of(tmp_path):
    def read(microstates, value=5.0, reference="DataWarrior index 1"):
        path = tmp_path / "pka.tsv"
        path.write_text(f"\tSMILES\tTARGET\tref.\n0\t{microstates}\t{value}\t{reference}\n", encoding="utf-8")
        (row,) = pka.read(path)
        return row.entry

    return read


@pytest.mark.parametrize(
    ("microstates", "value", "parent", "key", "site"),
    [
        ("[NH3+]CC(=O)O>>[NH3+]CC(=O)[O-],NCC(=O)O", 2.3, "NCC(=O)O", PKA_ACID, "+1/0"),
        ("[NH3+]CC(=O)[O-]>>NCC(=O)[O-]", 9.6, "NCC(=O)O", PKA_BASE, "0/-1"),
        ("[NH3+]c1ccc(O)cc1>>Nc1ccc(O)cc1", 5.5, "Nc1ccc(O)cc1", PKA_BASE, "+1/0"),
        ("O=C([O-])CC(=O)O>>O=C([O-])CC(=O)[O-]", 5.7, "O=C(O)CC(=O)O", PKA_ACID, "-1/-2"),
        ("[NH3+]CC[NH3+]>>NCC[NH3+]", 7.0, "NCCN", PKA_BASE, "+2/+1"),
        ("O[n+]1ccccc1>>[O-][n+]1ccccc1", 0.8, "[O-][n+]1ccccc1", PKA_BASE, "+1/0"),
        ("CC(C)=[OH+]>>CC(C)=O", -7.0, "CC(C)=O", PKA_BASE, "+1/0"),
    ],
)
def test_a_step_belongs_to_the_neutral_parent_and_to_the_group_that_makes_it(
    entry_of, microstates, value, parent, key, site
):
    entry = entry_of(microstates, value)
    assert (entry.solute.entered, entry.value, entry.property, entry.site) == (parent, value, key, site)


@pytest.mark.parametrize(
    ("microstates", "reason"),
    [
        ("C[N+](C)(C)CC(=O)O>>C[N+](C)(C)CC(=O)[O-]", "permanent ion"),
        ("C[n+]1cccc(O)c1>>[CH2-][n+]1cccc(O)c1,C[n+]1cccc([O-])c1", "permanent ion"),
        ("CC(=O)O>>CC(=O)O", "one proton"),
        ("CC(=O)O>>C(C", "not a valid structure"),
    ],
)
def test_what_cannot_be_held_is_refused_with_a_reason(entry_of, microstates, reason):
    entry = entry_of(microstates)
    assert isinstance(entry, Refused)
    assert reason in entry.reason


def test_a_row_cites_its_paper_or_else_its_compilation(entry_of):
    def cited(reference):
        return entry_of("CC(=O)O>>CC(=O)[O-]", reference=reference).reference

    assert cited("DataWarrior index 7") == pka.DATAWARRIOR
    assert cited("") == cited("67A3") == pka.IBOND
    assert cited("http://dx.doi.org/10.1000/example").doi == "10.1000/example"
