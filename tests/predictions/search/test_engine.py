import random
from unittest.mock import Mock

import pandas as pd
import pytest
from django.core.files.storage import default_storage
from rdkit import Chem, DataStructs
from rdkit.Chem import rdFingerprintGenerator

from curation.chemistry.structures import standardise
from curation.domain.records import Records
from predictions.search import engine, fingerprints
from predictions.search.engine import Mode, Query, SearchError, search
from predictions.snapshots.building import build
from tests import sample

NAMED = {
    "caffeine": "Cn1c(=O)c2c(ncn2C)n(C)c1=O",
    "8-methoxycaffeine": "COc1nc2c(c(=O)n(C)c(=O)n2C)n1C",
    "1,2-dichlorobenzene": "Clc1ccccc1Cl",
    "1,3-dichlorobenzene": "Clc1cccc(Cl)c1",
    "(R)-2-butanol": "CC[C@@H](C)O",
    "2-butanol": "CCC(C)O",
    "indole": "c1ccc2[nH]ccc2c1",
    "biphenyl": "c1ccc(-c2ccccc2)cc1",
    "tetramethylsilane": "C[Si](C)(C)C",
    "sodium acetate": "CC(=O)[O-].[Na+]",
    "chloroform-d": "[2H]C(Cl)(Cl)Cl",
    "cyclopropanol": "OC1CC1",
    "coronene": "c1cc2ccc3ccc4ccc5ccc6ccc1c1c2c3c4c5c61",
}


def snapshot_of(smiles, names=()):
    """Ids go in steps of 100, so that a few hundred solutes fill several shards."""
    rows = pd.DataFrame([vars(standardise(each)) for each in smiles]).assign(name=pd.Series(names))
    rows["id"] = rows.index * 100 + 1
    rows.loc[0, ["cas", "synonyms"]] = "58-08-2", "theine\nguaranine"
    sets = pd.DataFrame({"solute_id": [1, 1, 101, 201], "S": [1.8, 0.1, 2.0, 0.8], "A": [0.1, 0.1, None, 0]})
    return build(Records.of(solutes=rows, descriptor_sets=sets.assign(preferred=[True, False, True, True])), [])


@pytest.fixture(scope="module")
def snapshot():
    return snapshot_of([*NAMED.values(), *sample.descriptors().smiles], list(NAMED))


def found(snapshot, *query, column="name", **options):
    return snapshot.records["solutes"].set_index("id")[column][search(snapshot, Query(*query, **options)).ids].tolist()


@pytest.mark.parametrize(
    ("text", "names", "exact"),
    [
        ("CAFFEINE", ["caffeine", "8-methoxycaffeine"], 1),
        ("caff", ["caffeine", "8-methoxycaffeine"], 0),
        ("caffiene", ["caffeine"], 0),
        ("Guaranine", ["caffeine"], 1),
        ("1 2 dichloro benzene", ["1,2-dichlorobenzene"], 1),
        ("1,3-dichlorbenzene", ["1,3-dichlorobenzene"], 0),
        ("58-08-2", ["caffeine"], 1),
        ("58-0", ["caffeine"], 0),
        ("CN1C=NC2=C1C(=O)N(C(=O)N2C)C", ["caffeine"], 1),
        ("RYYVLZVUVIJVGH", ["caffeine"], 0),
        ("CC[C@@H](C)O", ["(R)-2-butanol", "2-butanol", ""], 1),
        ("zzzzzz", [], 0),
        ("(", [], 0),
    ],
)
def test_text(snapshot, text, names, exact):
    assert [name for name in found(snapshot, text) if name] == [name for name in names if name]
    assert search(snapshot, Query(text)).exact == exact


def test_any_one_typo_is_forgiven(snapshot):
    rng = random.Random(0)
    for name in rng.choices(["caffeine", "biphenyl", "tetramethylsilane", "cyclopropanol"], k=60):
        at = rng.randrange(len(name) - 1)
        slip = rng.choice(["", "x", name[at] * 2])
        assert found(snapshot, name[:at] + slip + name[at + 1 :], at_once=True)[0] == name


SMARTS = """[CX3](=O)[OX2H1] [NX3;H2]c [#6]~[#35] [F,Cl]c [r3] [R3] [C;!R]=O [$(C=O)]N cO [!C]Cl [N,O;H1]C [#7;!H0] [Si]
[nH] [NH2] [O-] [2H] c1ccccc1[OH] [C;A]Cl *Br [Na+] [c;R]c [C,c;!R]-[#8] [N;$([NH2]C)] [#7;H1;a]
[C;H1;A]Cl [n;!H1] c1ccc2ccccc2c1 *1~*~*~*2~*~*~*~*2~*1"""


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        *((smarts, smarts) for smarts in SMARTS.split()),
        ("C1=CC=CC=C1[N+](=O)[O-]", "c1ccccc1[N+](=O)[O-]"),
        ("CCl", "[#6]Cl"),
        ("CC[C@H](C)O", "[#6]-[#6]-[#6](-[#6])-O"),
        ("indole", "c1ccc2[nH]ccc2c1"),
        (Chem.MolToMolBlock(Chem.MolFromSmiles("CC#N")).strip(), "[#6]C#N"),
    ],
)
def test_a_substructure_search_agrees_with_matching_every_solute(snapshot, typed, meant):
    pattern, every = Chem.MolFromSmarts(meant), snapshot.records["solutes"].smiles
    expected = [smiles for smiles in every if Chem.MolFromSmiles(smiles).HasSubstructMatch(pattern)]
    hits = found(snapshot, typed, Mode.SUBSTRUCTURE, column="smiles")
    assert expected
    assert hits == sorted(expected, key=lambda smiles: Chem.MolFromSmiles(smiles).GetNumAtoms())


def test_similarity_agrees_with_rdkit(snapshot):
    morgan = rdFingerprintGenerator.GetMorganGenerator(radius=2, fpSize=1024).GetFingerprint
    every = [morgan(Chem.MolFromSmiles(smiles)) for smiles in snapshot.records["solutes"].smiles]
    scores = DataStructs.BulkTanimotoSimilarity(morgan(Chem.MolFromSmiles("CCCCCCCl")), every)
    hits = search(snapshot, Query("CCCCCCCl", Mode.SIMILARITY, 0.3))
    assert hits.scores == pytest.approx(sorted((score for score in scores if score >= 0.3), reverse=True))
    assert hits.scores == pytest.approx([scores[key // 100] for key in hits.ids])


def test_ranges_go_by_the_preferred_set_and_narrow_any_search(snapshot):
    assert found(snapshot, ranges={"S": (1, None)}) == ["caffeine", "8-methoxycaffeine"]
    assert found(snapshot, ranges={"S": (None, 1)}) == ["1,2-dichlorobenzene"]
    assert found(snapshot, "n", Mode.SUBSTRUCTURE, ranges={"A": (0, 1)}) == ["caffeine"]


def test_a_limit_says_that_it_cut(snapshot):
    hits = search(snapshot, Query("CC", Mode.SUBSTRUCTURE), limit=5)
    assert (len(hits.ids), hits.more) == (5, True)
    assert not search(snapshot, Query("caffeine")).more


@pytest.mark.parametrize("mode", Mode)
def test_an_empty_site_finds_nothing(mode):
    assert search(build(Records.of(), []), Query("CCO", mode)).ids == []


def test_a_match_that_would_take_hours_is_stopped(snapshot, monkeypatch):
    engine.prepare(snapshot)
    search(snapshot, Query("C", Mode.SIMILARITY))
    monkeypatch.setattr(engine, "TIME_LIMIT", 0.2)
    with pytest.raises(SearchError, match="passed the limit"):
        search(snapshot, Query("*." * 14 + "[D7]", Mode.SUBSTRUCTURE))


def test_a_new_solute_computes_one_shard_and_a_damaged_shard_is_mended(monkeypatch):
    smiles = [f"{'C' * count}OC{'C' * other}F" for count in range(1, 11) for other in range(10)]
    engine.prepare(snapshot_of(smiles))
    computed = Mock(wraps=fingerprints.pattern_bits)
    monkeypatch.setattr(fingerprints, "pattern_bits", computed)
    engine.prepare(snapshot_of([*smiles, "CCI"]))
    assert computed.call_count == sum(100 * row + 1 >= 2 * fingerprints.IDS_PER_SHARD for row in range(101))

    for name in default_storage.listdir("search")[1]:
        with default_storage.open(f"search/{name}", "r+b") as file:
            file.truncate(100)
    assert len(search(snapshot_of(smiles), Query("F", Mode.SUBSTRUCTURE)).ids) == len(smiles)
