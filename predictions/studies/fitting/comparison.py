"""Is a model of one family better than a model of all of them? (Puzyn et al. 2011)"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import ttest_rel

from predictions.science.validation.statistics import agreement
from predictions.studies.definition.method import DefinitionError, StudyDefinition
from predictions.studies.fitting.compounds import DESCRIBED, MOST_LEFT_OUT, Compounds
from predictions.studies.fitting.training import Trainer

SIGNIFICANT = 0.05


@dataclass(frozen=True)
class ScopeComparison:
    compounds: pd.DataFrame
    """form, value, and the leave-one-out predictions `global` and `local`, for the family's members."""
    n_global: int
    rmse_global: float
    rmse_local: float
    t: float
    p: float
    """The paired t-test on absolute residuals. A positive t favours the local model."""
    t_signed: float
    p_signed: float
    """The same on signed residuals, which finds only a difference in bias."""

    @property
    def verdict(self) -> str:
        if not self.p < SIGNIFICANT:
            return "no significant difference"
        return "the local model is better" if self.t > 0 else "the global model is better"


def compare_scopes(
    definition: StudyDefinition,
    forms: Sequence[str],
    values: Sequence[float] | np.ndarray,
    local: Sequence[bool] | np.ndarray,
    extra: pd.DataFrame | None = None,
    cache: Path | None = None,
) -> ScopeComparison:
    """Leaves out each compound that `local` marks, and predicts it from all the others and from its family alone.

    Both models are selected afresh each time: descriptors chosen with the compound in view would flatter the
    smaller, local one. The definition's split and folds play no part. Raises DefinitionError, or TooFewRows.
    """
    definition.validate()
    trainer = Trainer(definition)
    compounds = Compounds.merged(definition, forms, values, local, extra)
    compounds[compounds.marked].require_enough()
    if compounds.marked.all() or compounds.marked.sum() > MOST_LEFT_OUT:
        raise DefinitionError(
            "",
            f"The local family has {compounds.marked.sum():,} of the {len(compounds.forms):,} compounds. "
            f"Narrow it: it must leave some out, and hold at most {MOST_LEFT_OUT}.",
        )
    table = trainer.table(list(compounds.forms), compounds.extra, cache)
    complete = trainer.can_learn_from(table)
    compounds, table = compounds[complete], table[complete]
    family, y = compounds[compounds.marked], compounds.values
    family.require_enough(DESCRIBED)

    def left_out(row: int, scope: np.ndarray | bool) -> float:
        others = scope & (np.arange(len(y)) != row)
        model = trainer.fit(table[others], y[others]).model
        return float(model.predict(model.values_of(table.iloc[[row]]))[0])

    members = np.flatnonzero(compounds.marked).tolist()
    wide, narrow = (np.array([left_out(row, scope) for row in members]) for scope in (True, compounds.marked))
    sizes = ttest_rel(np.abs(family.values - wide), np.abs(family.values - narrow))
    signed = ttest_rel(family.values - wide, family.values - narrow)
    return ScopeComparison(
        compounds=pd.DataFrame({"form": list(family.forms), "value": family.values, "global": wide, "local": narrow}),
        n_global=len(y),
        rmse_global=agreement(family.values, wide).rmse,
        rmse_local=agreement(family.values, narrow).rmse,
        t=float(sizes.statistic),
        p=float(sizes.pvalue),
        t_signed=float(signed.statistic),
        p_signed=float(signed.pvalue),
    )
