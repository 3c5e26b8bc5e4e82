import math
from importlib import import_module
from types import SimpleNamespace

import numpy as np
import pytest
from django.apps import apps
from django.contrib.auth.models import Group, Permission
from django.core.exceptions import ValidationError
from django.db import IntegrityError, connection

from curation.models import EditConflict, Measurement, Property, Reference, Solute, Solvent, Verification
from curation.models.roles import CONTRIBUTORS, create_groups, is_contributor, is_curator
from curation.models.systems import validate_covariance
from tests.curation.records import descriptors, phase, reference, solute, stored

pytestmark = pytest.mark.django_db


def test_a_solute_follows_its_entered_structure():
    record = solute("OC(C)=N")
    assert (record.smiles, record.inchikey) == ("CC(N)=O", "DLFVBJFMPXGRIB-UHFFFAOYSA-N")
    record.entered = "CC(=O)[O-].[Na+]"
    record.save(update_fields=["entered"])
    assert (stored(record).form, stored(record).is_salt) == ("CC(=O)O", True)


def test_a_stored_inchikey_survives_other_edits():
    Solute.objects.filter(pk=solute().pk).update(inchikey="FROM-AN-OLDER-RDKIT")
    record = Solute.objects.get()
    record.name = "ethanol"
    record.full_clean()
    record.save()
    assert stored(record).inchikey == "FROM-AN-OLDER-RDKIT"


@pytest.mark.parametrize(
    ("field", "value", "resets"),
    [
        ("entered", "CCN", True),
        ("cas", "64-17-5", True),
        ("name", "x", True),
        ("entered", "OCC", False),
        ("synonyms", "x", False),
    ],
)
def test_editing_the_structure_or_an_identifier_resets_verification(field, value, resets):
    record = solute(verification=Verification.MANUAL)
    setattr(record, field, value)
    record.save()
    assert stored(record).verification == (Verification.UNVERIFIED if resets else Verification.MANUAL)


def test_the_second_of_two_editors_gets_a_conflict():
    first = solute()
    second = stored(first)
    first.name, second.name = "first", "second"
    first.save()
    with pytest.raises(EditConflict):
        second.save()
    assert (stored(first).name, stored(first).version) == ("first", 2)


def test_a_new_cas_number_must_hold_but_a_sources_faulty_one_blocks_nothing():
    record = solute(cas="493-01-06")
    record.full_clean()
    record.cas = "64-17-6"
    with pytest.raises(ValidationError, match="check digit"):
        record.full_clean()


@pytest.mark.parametrize("value", [math.nan, math.inf])
def test_a_value_must_be_finite(value):
    record = descriptors(solute())
    record.L = value
    with pytest.raises(ValidationError, match="finite"):
        record.full_clean()
    with pytest.raises(IntegrityError):
        descriptors(record.solute, S=-math.inf)


@pytest.mark.parametrize(
    "covariance",
    [
        [0.1] * 6,
        [-0.1] * 7,
        ["0.1"] * 7,
        [math.nan] * 7,
        {"e": 1},
        [[1], 2],
        np.tri(7).tolist(),
        (1 - np.eye(7)).tolist(),
    ],
)
def test_an_impossible_covariance_is_refused(covariance):
    validate_covariance([0, *[0.1] * 6])
    validate_covariance(np.ones((7, 7)).tolist())
    with pytest.raises(ValidationError):
        validate_covariance(covariance)


def test_a_property_that_names_two_phases_is_stored_between_them():
    kow = Property.objects.create(key="log_kow", name="log Kow", solvent=phase("octanol"), against=phase("water"))
    measurement = Measurement(solute=solute(), property=kow, value=1, reference=reference())
    measurement.full_clean()
    assert (measurement.solvent, measurement.against, measurement.property) == (kow.solvent, kow.against, None)


def test_swapped_ions_are_refused():
    with pytest.raises(ValidationError, match="swapped"):
        Solvent(name="x", kind="ionic liquid", cation="[Cl-]", anion="C[N+](C)(C)C").full_clean()


def test_a_doi_is_stored_bare():
    paper = Reference(citation="x", doi="https://doi.org/10.1021%2Fes200855w")
    paper.full_clean()
    assert paper.doi == "10.1021/es200855w"


def test_the_groups_keep_an_administrators_additions_and_admit_to_admin(researcher):
    group = Group.objects.get(name=CONTRIBUTORS)
    group.permissions.add(Permission.objects.get(codename="view_user"))
    before = set(group.permissions.all())
    create_groups()
    assert set(group.permissions.all()) == before
    assert not is_contributor(researcher)
    researcher.groups.add(group)
    assert (researcher.is_staff, is_contributor(researcher), is_curator(researcher)) == (True, True, False)


def test_a_sites_own_property_gives_up_the_key_of_a_new_built_in_one(db):
    rename = import_module("curation.migrations.0009_keys_of_new_properties").rename
    Property.objects.all().delete()
    own, other = (Property.objects.create(key=key, name=key) for key in ("pka_acid", "pka_acid_own"))
    rename(apps, SimpleNamespace(connection=connection))
    assert dict(Property.objects.values_list("pk", "key")) == {own.pk: "pka_acid_own_own", other.pk: "pka_acid_own"}
