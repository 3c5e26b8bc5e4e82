import pytest

from predictions.studies.definition.method import DefinitionError, StudyDefinition
from predictions.studies.definition.options import Selection
from predictions.studies.definition.papers import paper_studies


@pytest.mark.parametrize(
    ("options", "field", "message"),
    [
        ({"features": ()}, "features", "at least one"),
        ({"features": ("dragon",)}, "features", "no feature set 'dragon'. Choose from cation, coral"),
        ({"features": ("cache",)}, "features", "no feature set"),
        ({"features": ("rdkit", "rdkit")}, "features", "twice"),
        ({"learner": "base"}, "learner", "no learner 'base'"),
        ({"learner": "optimal_descriptor"}, "features", "counts of fragments"),
        ({"settings": {"terms": 2.5}}, "settings", "terms must be a whole number from 0 to 12"),
        ({"test_share": 1.0}, "test_share", "from 0.01 to 0.95"),
        ({"folds": 1}, "folds", "One fold"),
        ({"pins": ("mollogp",)}, "pins", "Did you mean rdkit:MolLogP"),
        ({"bans": ("mordred:SLogP",)}, "bans", "no descriptor"),
        ({"features": ("rdkit", "mordred"), "pins": ("BalabanJ",)}, "pins", "rdkit:BalabanJ or mordred:BalabanJ"),
        ({"pins": ("TPSA",), "bans": ("rdkit:TPSA",)}, "bans", "both pinned and banned"),
        ({"selection": Selection.PINNED}, "pins", "none is pinned"),
    ],
)
def test_a_mistake_names_its_field(options, field, message):
    with pytest.raises(DefinitionError, match=message) as raised:
        StudyDefinition(**options).validate()
    assert raised.value.field == field


def test_a_pin_may_leave_out_its_set():
    definition = StudyDefinition(predicted=("E",), pins=("E",))
    assert definition.pinned() == ["predicted:E"]


@pytest.mark.parametrize("hide_mopac", [False, True])
def test_the_papers_studies_are_valid_with_and_without_mopac(hide_mopac, monkeypatch, tmp_path):
    if hide_mopac:
        monkeypatch.setenv("PATH", str(tmp_path))
    for study in paper_studies().values():
        study.definition.validate()
    assert len({study.paper for study in paper_studies().values()}) == 4
