"""Puts the papers' studies on record, ready to run."""

from django.db import transaction

from curation.chemistry.structures import standardise_ion
from curation.models import Property
from predictions.models import Study
from predictions.models.studies import METHOD_FIELDS
from predictions.studies.definition.papers import PALOMBA, PaperStudy, paper_studies

REASON = "Built in"
CHLORONAPHTHALENES = "[Cl;$(Clc1cccc2ccccc12),$(Clc1ccc2ccccc2c1)]"
"""The family that Puzyn et al. 2011 fit a local model to."""


@transaction.atomic
def install() -> None:
    """Create each study once. What curators later make of one, deleting it included, is left alone.

    Those of the built-in blood and liver table are switched on. The others take minutes, and wait for a curator.
    """
    if Study.history.filter(history_change_reason=REASON).exists():
        return
    properties = Property.objects.in_bulk(field_name="key")
    taken = {*properties, *Study.objects.values_list("key", flat=True)}
    for paper in paper_studies().values():
        if paper.key not in taken and (paper.solute or paper.property in properties):
            study = _study(paper, properties.get(paper.property))
            study._change_reason = REASON  # type: ignore[attr-defined]
            study.save()


def _study(paper: PaperStudy, modelled: Property | None) -> Study:
    needs = " Its data come with: partdb load ilthermo --approve" if paper.anion else ""
    return Study(
        key=paper.key,
        title=paper.title,
        notes=f"The method of {paper.paper}, on this site's records.{needs}",
        enabled=paper.paper == PALOMBA,
        property=modelled,
        solute=paper.solute,
        anion=paper.anion and standardise_ion(paper.anion),
        congeners=paper.congeners_only,
        local=CHLORONAPHTHALENES if paper.congeners_only else "",
        **{name: getattr(paper.definition, name) for name in METHOD_FIELDS},
    )
