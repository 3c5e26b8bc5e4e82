"""Doubts about values that their quantities cannot take. No door stores one, but a site may hold some."""

from collections.abc import Iterator

from curation.checks.queue import FindingCandidate, Kind
from curation.models import DescriptorSet, Measurement, SystemParameters

GRAVITY = 100


def impossible_values() -> Iterator[FindingCandidate]:
    measurements = Measurement.objects.current().filter(outlier=False).prefetch_related(*Measurement.RANGES_READ)
    for measurement in measurements.iterator(10_000):
        if detail := " ".join(measurement.impossible_values().values()):
            values = (measurement.pk, detail)
            yield FindingCandidate(
                Kind.VALUE, GRAVITY, detail, values, measurement.solute_id, measurements=(measurement.pk,)
            )
    for one in DescriptorSet.objects.current().iterator():
        if detail := " ".join(one.impossible_values().values()):
            yield FindingCandidate(
                Kind.DESCRIPTORS, GRAVITY, detail, (one.pk, detail), one.solute_id, descriptor_sets=(one.pk,)
            )
    for system in SystemParameters.objects.current():
        if detail := " ".join(system.impossible_values().values()):
            yield FindingCandidate(
                Kind.VALUE, GRAVITY, f"System parameters {system.pk} ({system}): {detail}", (system.pk, detail)
            )
