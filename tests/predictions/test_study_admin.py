from io import BytesIO
from zipfile import ZipFile

import pytest
from django.urls import reverse
from lxml import html

from curation.models import Property
from predictions.models import Run, Study
from predictions.studies.definition.papers import paper_studies as papers
from predictions.studies.site import paper_studies
from predictions.studies.site.checking import as_frozen
from predictions.training.runs import train_now

ADD = "/admin/predictions/study/add/"


@pytest.fixture
def save(sample_site, client, curator):
    """Posts the form as it stands, with some fields changed. Returns its errors."""
    client.force_login(curator)

    def post(address=ADD, opened=None, **changes):
        (form,) = html.fromstring((opened or client.get(address)).content).xpath("//form[.//*[@name='title']]")
        fields = {}
        for name, value in form.form_values():
            fields.setdefault(name, []).append(value)
        if address == ADD:
            liver = Property.objects.get(key="log_p_liver").pk
            fields |= {"key": "liver", "title": "<b>Liver</b>", "property": liver, "learner": "linear", "folds": 3}
            fields |= {"features": [], "predicted": ["S", "B", "V", "L"], "split": "given"}
        response = client.post(address, fields | changes)
        return {} if response.status_code == 302 else response.context["adminform"].form.errors

    return post


def results(client, key="liver", view="results"):
    return client.get(reverse(f"admin:predictions_study_{view}", args=[Study.objects.get(key=key).pk]))


@pytest.mark.parametrize(
    ("changes", "field", "words"),
    [
        ({"key": "log_s"}, "key", "A property has this key"),
        ({"property": ""}, "__all__", "either a property or a fixed solute"),
        ({"solute": "CCCCCC"}, "__all__", "either a property or a fixed solute"),
        ({"property": "", "solute": "c1cccn1"}, "solute", "double bonds"),
        ({"property": "", "solute": "CCCCCC", "anion": "[Na+]"}, "anion", "This is a cation"),
        ({"substructure": "c1cc("}, "substructure", "not a SMARTS"),
        ({"predicted": ["log_p_liver"]}, "predicted", "has seen the test set"),
        ({"predicted": []}, "features", "at least one"),
        ({"features": ["cation"]}, "features", "fixed anion"),
        ({"features": ["rdkit"], "pins": "MolWeight"}, "pins", "Did you mean rdkit:MolWt"),
        ({"settings": "trees 5"}, "settings", "name = number"),
        ({"learner": "random_forest", "settings": "trees = 0"}, "settings", "from 1 to"),
        ({"learner": "random_forest", "settings": "column_share = nan"}, "settings", "name = number"),
        ({"folds": 1}, "folds", "One fold"),
        ({"folds": ""}, "folds", "required"),
    ],
)
def test_a_study_that_cannot_work_is_not_saved(save, changes, field, words):
    assert words in " ".join(save(**changes)[field])
    assert not Study.objects.exists()


def test_a_save_asks_for_training_and_is_remembered(save, curator, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        assert save(reason="A first try") == {}
    assert Run.objects.filter(state=Run.State.QUEUED).count() == 1
    version = Study.history.get()
    assert (version.history_user, version.history_change_reason) == (curator, "A first try")


def test_the_second_of_two_editors_is_told(save, client):
    save(learner="random_forest", settings="trees = 5\ncolumn_share = 0.5", bans="V")
    address = reverse("admin:predictions_study_change", args=[Study.objects.get().pk])
    opened = client.get(address)
    assert save(address, title="First") == {}
    assert "Someone else changed" in save(address, opened, title="Second")["__all__"][0]
    study = Study.objects.get()
    assert (study.title, study.settings, study.bans) == ("First", {"trees": 5, "column_share": 0.5}, ["V"])


def test_an_earlier_version_can_be_restored(save, client):
    save()
    study = Study.objects.get()
    save(reverse("admin:predictions_study_change", args=[study.pk]), folds=7)
    assert "folds" in client.get(reverse("admin:predictions_study_history", args=[study.pk])).text.casefold()
    client.post(reverse("admin:predictions_study_restore", args=[study.history.last().pk]), {"seen": 2})
    assert Study.objects.get().folds == 3


def test_each_page_says_how_its_study_stands(save, client):
    save(learner="model_tree", bans="L")
    save(key="line", local="Cl")
    save(key="both", members=["liver", "line"])
    save(key="few", substructure="[Si]")
    save(key="broken", features=["rdkit"], selection="pinned", pins="V\nfr_azide")
    assert "another quantity" in save(key="odd", members=["liver", "line"], temperature=310)["members"][0]
    train_now()

    page = results(client).text
    for part in ("Fitted.", "Golbraikh", "Y-randomisation", "Williams plot", "The model tree", "pins and bans cost"):
        assert part in page
    assert "<b>Liver" not in page
    assert "paired t-test" in results(client, "line").text
    assert "The mean of" in results(client, "both").text
    assert "values of 0 structures" in results(client, "few").text
    assert "same for every training compound" in results(client, "broken").text
    assert "models/liver/pmml" in ZipFile(BytesIO(results(client, view="qsardb").getvalue())).namelist()
    assert results(client, "few", "qsardb").status_code == 404
    assert client.get(reverse("admin:predictions_study_changelist")).text.count(">fitted<") == 3


def test_only_curators_see_studies(save, client, contributor):
    save()
    client.force_login(contributor)
    assert [results(client, view=view).status_code for view in ("results", "qsardb", "change")] == [403] * 3


def test_the_papers_studies_are_installed_once_and_valid(sample_site):
    paper_studies.install()
    assert set(Study.objects.values_list("key", flat=True)) == set(papers())
    assert {study.property.key for study in Study.objects.filter(enabled=True)} == {"log_p_liver"}
    for study in Study.objects.all():
        study.full_clean()
        assert as_frozen(study).plan.method == papers()[study.key].definition
    Study.objects.filter(key="liver_tree").delete()
    paper_studies.install()
    assert Study.objects.count() == len(papers()) - 1
