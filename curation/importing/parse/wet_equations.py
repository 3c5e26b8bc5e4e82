"""Which wet liquids have an equation, so that a row is stored as wet exactly where a question is answered as wet."""

from django.dispatch import Signal

from curation.domain.phases import phase_key
from curation.models import Solvent, SystemParameters

equations_wanted = Signal()
"""Each receiver returns the keys of the phases that it has fitted an equation for."""


def phases_with_equation() -> set[str]:
    """The keys of the wet liquids that have a published equation, and of the phases that have a calibrated one."""
    ends = SystemParameters.objects.approved().filter(is_enthalpy=False).values_list("solvent", "against")
    wet = Solvent.objects.filter(wet=True, pk__in={end for pair in ends for end in pair}).select_related("compound")
    published = {phase_key(each.kind, each.name, each.compound.form if each.compound else "", True) for each in wet}
    return published.union(*(keys or () for _, keys in equations_wanted.send(SystemParameters)))
