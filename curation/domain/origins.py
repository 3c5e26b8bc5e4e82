"""How a published value came about, as its source marks it."""

from enum import StrEnum
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd


class ValueOrigin(StrEnum):
    DIRECT = ""
    """Measured directly, or the source does not say."""
    INDIRECT = "indirect"
    """By an indirect method, such as chromatographic retention, or computed from other measurements."""
    DESCRIPTOR = "descriptor"
    """It only restates a descriptor of the solute, and so is no measurement for models or answers."""


def counted_origins(measurements: "pd.DataFrame", citations: "pd.DataFrame") -> "pd.Series":
    """The column `origin`, in which a restated descriptor that is also published as a measurement counts as that.

    It is direct if any of its citations is. This is never stored, so it ends when the citation is withdrawn.
    """
    measured = citations[citations.origin != ValueOrigin.DESCRIPTOR]
    cited = measured.sort_values("origin").drop_duplicates("measurement_id").set_index("measurement_id").origin
    are_measured = (measurements.origin == ValueOrigin.DESCRIPTOR) & measurements.id.isin(cited.index)
    return measurements.origin.mask(are_measured, measurements.id.map(cited))
