"""Small records for tests, approved unless told otherwise."""

from curation.models import DescriptorSet, Finding, Measurement, Reference, Solute, Solvent, Status

APPROVED = {"status": Status.APPROVED}


def solute(entered="CCO", name="", **fields):
    return Solute.objects.create(entered=entered, name=name, **APPROVED | fields)


def reference(citation="A made-up paper", **fields):
    return Reference.objects.get_or_create(citation=citation, defaults=APPROVED | fields)[0]


def phase(name, **fields):
    return Solvent.objects.get_or_create(name=name, defaults=APPROVED | {"kind": "mixture"} | fields)[0]


def descriptors(of, **fields):
    return DescriptorSet.objects.create(solute=of, **APPROVED | {"E": 0.25, "reference": reference()} | fields)


def log_k(of, solvent, against, value, **fields):
    phases = {"solvent": phase(solvent), "against": phase(against), "reference": reference()}
    return Measurement.objects.create(solute=of, value=value, **APPROVED | phases | fields)


def stored(record):
    return type(record).objects.get(pk=record.pk)


def open_findings(kind=None):
    return list(Finding.objects.filter(state="open", **{"kind": kind} if kind else {}))
