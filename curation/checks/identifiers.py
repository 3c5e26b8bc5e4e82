"""Findings about which compound a solute is."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from rapidfuzz.distance import OSA

from curation.checks.queue import FindingCandidate, Kind, SuggestedEdit
from curation.chemistry import catalogue
from curation.chemistry.cas import cas_before_date, cas_problem
from curation.chemistry.comparison import leaves_stereo_open
from curation.chemistry.isomers import hides_diastereomers
from curation.chemistry.names.not_compounds import names_a_mixture, what_it_is_instead
from curation.models import Solute, Verification


def faulty_cas_numbers(solutes: Sequence[Solute]) -> Iterator[FindingCandidate]:
    for solute in solutes:
        if solute.cas and (problem := cas_problem(solute.cas)):
            choices = originals = cas_before_date(solute.cas)
            if not originals and (listed := _nearest_listed(solute)):
                choices = [listed.cas]
                problem += f" The chemicals package has {listed.cas} for {listed.name}."
            suggestions = [SuggestedEdit(f"Change it to {cas}", {"cas": solute.cas}, {"cas": cas}) for cas in choices]
            suggestions.append(SuggestedEdit("Remove the CAS number", {"cas": solute.cas}, {"cas": ""}))
            kind = Kind.CAS_DATE if originals else Kind.CAS_DIGIT
            action = suggestions[0].label if len(choices) == 1 else ""
            yield FindingCandidate(
                kind, 25, problem, (solute.cas,), solute.pk, suggestions=tuple(suggestions), action=action
            )


def _nearest_listed(solute: Solute) -> catalogue.Entry | None:
    """Of the compound's stereoisomers, the one whose number is the likeliest to have been mistyped so."""
    isomers = [entry for entry in catalogue.by_skeleton().get(solute.inchikey[:14], []) if not cas_problem(entry.cas)]
    return min(isomers, key=lambda entry: OSA.distance(entry.cas, solute.cas), default=None)


def named_as_mixtures(solutes: Sequence[Solute]) -> Iterator[FindingCandidate]:
    for solute in solutes:
        if solute.name and solute.verification != Verification.MANUAL and names_a_mixture(solute.name):
            detail = f"“{solute.name}” is {what_it_is_instead(solute.name)}, but its values count for one structure."
            yield FindingCandidate(Kind.NAME, 35, detail, (solute.name, solute.smiles), solute.pk)


def duplicates(solutes: Sequence[Solute]) -> Iterator[FindingCandidate]:
    """Solutes of one InChIKey, each paired with the oldest; and those of one CAS number and one modelling form."""
    groups: dict[object, list[Solute]] = defaultdict(list)
    for solute in solutes:
        groups[solute.inchikey].append(solute)
        if solute.cas:
            groups[solute.cas, solute.form].append(solute)
    for first, *others in groups.values():
        for other in others:
            if first.inchikey != other.inchikey:
                severity, why = 25, "They share a CAS number, and differ only in stereo, isotopes or counter-ions."
            elif hides_diastereomers(first.smiles):
                severity, why = 10, "They share a structure that is drawn flat, so they may be stereoisomers."
            elif leaves_stereo_open(first.smiles):
                severity, why = 3, "They may be mirror images or interconvert, and share their values in any case."
            else:
                severity, why = 30, "They share a structure that has no stereoisomers: one compound, or one misdrawn."
            detail = f"{_label(other)} may duplicate {_label(first)}. {why}"
            yield FindingCandidate(
                Kind.DUPLICATE, severity, detail, (first.inchikey, other.inchikey), other.pk, first.pk
            )


def _label(solute: Solute) -> str:
    identifier = solute.cas or solute.other_id
    return f"{solute} ({identifier})" if identifier else str(solute)
