"""The verdicts that some new values would get, by a snapshot's own models and without training."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from curation.domain.records import as_table
from predictions.methods.evidence.judging import judge
from predictions.methods.evidence.table import Evidence, evidence_rows
from predictions.methods.evidence.verdicts import Dispute
from predictions.predictor.estimates import CompoundEstimates, Reconciler
from predictions.predictor.solutes import Compound


def forecast_disputes(
    reconciler: Reconciler, compounds: Mapping[int, Compound], measurements: pd.DataFrame
) -> dict[int, Dispute]:
    """Return the disputes of new `measurements` by their ids. Each `solute_id` is new, and a key of `compounds`."""
    records, forms = reconciler.snapshot.records, [each.form for each in compounds.values()]
    joined = [
        replace(each, tiers=((key, *(each.tiers[0] if each.tiers else ())), *each.tiers[1:]))
        for key, each in compounds.items()
    ]
    involved = {key for each in joined for tier in each.tiers for key in tier}
    stored, solutes = records["measurements"], as_table("solutes", pd.DataFrame({"id": list(compounds), "form": forms}))
    records = records.replace(
        solutes=pd.concat([records["solutes"], solutes]),
        measurements=pd.concat([stored[stored.solute_id.isin(involved)], measurements]),
    )
    # The accuracies of a site's own properties are learnt from all their values, so the snapshot's stand.
    accuracies = reconciler.accuracies.reading(records)
    evidence = Evidence(evidence_rows(records, accuracies), replace(reconciler.verdicts, disputes=()))
    estimates = CompoundEstimates(reconciler, joined, estimate=False).given(evidence)
    direct = {
        observable: found
        for observable, endpoint in accuracies.endpoints.items()
        if observable in evidence.code_of and (found := estimates.unseen.of(endpoint.key))
    }
    priors = replace(estimates.priors, direct={**direct, **estimates.priors.direct})
    disputes = judge(evidence, estimates.selection, forms, priors, reconciler.finder).disputes
    return {each.record_id: each for each in disputes if not each.descriptor and each.record_id < 0}
