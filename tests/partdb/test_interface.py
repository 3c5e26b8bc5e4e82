import asyncio
import subprocess
import sys

import pandas as pd
import pytest

import partdb


@pytest.fixture(scope="module")
def file(sample_snapshot, tmp_path_factory):
    sample_snapshot.write(path := tmp_path_factory.mktemp("snapshot") / "sample.zip")
    return path


def python(code, **options):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True, **options).stdout


def test_a_frame_keeps_its_index_and_types(file):
    frame = pd.DataFrame({"smiles": ["CCO", "C1CC", None], "dose": [1.5, 2, 3]}, index=["a", "b", "c"])
    answers = partdb.predict(frame, solvent="toluene", against="water", snapshot=file)
    pd.testing.assert_frame_equal(answers[list(frame)], frame)
    assert answers.log_k.notna().tolist() == [True, False, False]


def test_structures_come_one_or_many_or_in_a_file(file, tmp_path):
    (tmp_path / "list.csv").write_text("smiles\nphenol\n")
    found = [
        partdb.predict(each, snapshot=file).L.item() for each in ("phenol", iter(["phenol"]), tmp_path / "list.csv")
    ]
    assert found == partdb.dataset("solutes", snapshot=file).query("name == 'phenol'").L.tolist() * 3
    crossed = partdb.predict(["CCO", "CCN"], solvent=["hexane", "water"], snapshot=file)
    assert (crossed.index.tolist(), crossed.solvent.tolist()) == ([0, 0, 1, 1], ["hexane", "water"] * 2)


def test_mistakes_raise(file):
    for options in ({"wet": "damp", "solvent": "octanol"}, {"property": "nothing"}, {"solvent": "C1CC"}):
        with pytest.raises(partdb.PredictionError):
            partdb.predict("CCO", snapshot=file, **options)


def test_a_calculator(file):
    phases = [{"phase": "air", "amount": 1}, {"phase": "water", "amount": 1}]
    assert partdb.calculate("shares", solute="hexane", phases=phases, snapshot=file).phases[0].share.low > 0.9


def test_importing_is_light_and_a_file_needs_no_django(file):
    code = f"""import sys, partdb
print("pandas" in sys.modules, len(partdb.predict("CCO", snapshot={str(file)!r})), "django" in sys.modules)"""
    assert python(code).split() == ["False", "1", "False"]


def test_a_notebook_reads_the_live_snapshot(transactional_db, sample_site):
    async def cell():
        return partdb.predict("phenol")

    assert asyncio.run(cell())[["snapshot", "S_basis"]].to_numpy().tolist() == [[1, "measured"]]


def test_a_site_that_was_never_initialised_answers_from_the_starter(empty_site):
    assert python("import partdb; print(partdb.predict('CCO').snapshot.item())", env=empty_site.variables) == "0\n"
