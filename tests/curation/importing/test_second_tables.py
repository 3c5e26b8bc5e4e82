"""No row is read under another table's header."""

import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from curation.importing.loading import load_file
from curation.importing.options import Options
from curation.models import Measurement
from curation.tables import ReadError, read_chunks
from tests.curation.importing.workbooks import SUFFIXES, save

pytestmark = pytest.mark.any_database

FIRST = "name,smiles,log Kow\npropanol,CCCO,0.25\n"
MORE = "butanol,CCCCO,4.2\n"


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize(
    ("between", "row"),
    [
        ("name,smiles,log Koa", 3),
        ("\n\nSecond series\nname,smiles,log Koa", 6),
        ("name,smiles,log Koa,temperature,reference", 3),
        ("name,smiles,Kow", 3),
        ("name,smiles,log Kow (calc)", 3),
        ("name,smiles,BCF", 3),
        ("name,smiles,25", 3),
        ("smiles,name,log Kow", 3),
        ("no,id,name,smiles,log Koa", 3),
        (",,log Koa", 3),
        ("Stoff,Formel,pKa", 3),
        ("\nStoff,Struktur,Dichte", 4),
        ("\nPredicted values\nname,smiles,log Kow", 4),
        ("\n,,Predicted\nname,smiles,log Kow", 4),
        ("name,smiles,log Kow\n,,(calculated)", 4),
        ("Estimated with KOWWIN", 3),
        ("Table 2. Values of log Koa", 3),
    ],
)
def test_a_second_table_is_refused_by_its_row(site, tmp_path, between, row, suffix):
    with pytest.raises(ReadError, match=rf"Row {row}\b.*file or sheet of its own"):
        load_file(save(f"{FIRST}{between}\n{MORE}", tmp_path / f"a{suffix}"), Options())
    assert not Measurement.objects.exists()


def test_a_title_is_heeded_where_the_cells_carry_their_units(load):
    with pytest.raises(ReadError, match="Row 3"):
        load("smiles,solubility\nCCCCCCO,5.9 g/L\nCalculated\nCCCCCO,22 g/L\n")


def test_a_repeated_header_with_other_units_is_a_second_table(load):
    with pytest.raises(ReadError, match="Row 5"):
        load("smiles,solubility\n,mg/L\nCCCCCCO,5900\nsmiles,solubility\n,g/L\nCCCCCO,22\n")


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize(
    "text",
    [
        f"{FIRST}name,smiles,log Kow\n{MORE}",
        f"{FIRST}\nTable 1 (continued)\nCompound,SMILES,logKow\n{MORE}",
        f"Alcohols\n{FIRST}\nAlcohols\nname,smiles,log Kow\n{MORE}",
        ",Calc,Exp\nsmiles,mp,log Kow\n,°C,-\nCCCO,1,0.25\n,Calc,Exp\nsmiles,mp,log Kow\n,°C,-\nCCCCO,2,4.2\n",
    ],
)
def test_a_repeated_header_is_passed_over(site, tmp_path, text, suffix):
    assert load_file(save(text, tmp_path / f"a{suffix}"), Options()).report.counts == {"new": 2}
    assert set(Measurement.objects.values_list("against__name", "value")) == {("water", 0.25), ("water", 4.2)}


@pytest.mark.parametrize(
    "row", ["\nhexanol,CCCCCCO,insoluble", "compound,CCCCCCO,", "potassium,[K],n/a", "hexanol,CCCCCCO,logged later"]
)
def test_a_bad_row_or_a_footnote_is_no_header(load, row):
    assert load(f"{FIRST}{row}\n{MORE}* None is calculated.\n").counts == {"new": 2, "refused": 2}


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize(
    "text",
    [
        "name,log Kow,,name,log Koa\nphenol,1.5,,toluene,3.3\n",
        "name,log Kow,name,log Koa\nphenol,1.5,toluene,3.3\n",
        "compound,log Kow,name,log Koa\nphenol,1.5,toluene,3.3\n",
        "name,log Kow,,smiles,log Koa\nphenol,1.5,,CCCO,3.7\n",
        "name,BCF,,compound,log Koa\nphenol,17,,toluene,3.3\n",
    ],
)
def test_tables_side_by_side_are_refused(site, tmp_path, text, suffix):
    with pytest.raises(ReadError, match=r"Row 1.*side by side.*file or sheet of its own"):
        load_file(save(text, tmp_path / f"a{suffix}"), Options())


def test_an_empty_column_or_a_late_identifier_does_not_part_a_table(load):
    assert load("name,,smiles,log Kow,cas,,mp,title\npropanol,,CCCO,0.25,71-23-8,,-126,A paper\n").counts == {"new": 2}


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.integers(1, 250), st.integers(1, 60), st.integers(0, 2), st.sampled_from(["", ",1.5"]))
def test_streaming_never_gives_a_row_of_the_second_table(before, size, blanks, value):
    header = "smiles,name" + ",log Kow" * bool(value)

    def read(second, into):
        text = f"{header}\n" + f"CCO,first{value}\n" * before + "\n" * blanks + f"{second}\nCCN,second{value}\n"
        for chunk in read_chunks(io.BytesIO(text.encode()), "a.csv", rows=size):
            into += chunk.frame.name.tolist()
        return into

    assert read(header, []) == ["first"] * before + ["second"]
    seen = []
    with pytest.raises(ReadError, match=rf"Row {before + blanks + 2}\b"):
        read("smiles,solvent" + ",log K" * bool(value), seen)
    assert set(seen) <= {"first"}


def test_a_smi_file_may_repeat_its_header_anywhere():
    text = ("SMILES Name\n" + "CCO ethanol\n" * 50) * 2
    assert sum(map(len, read_chunks(io.BytesIO(text.encode()), "a.smi"))) == 100
