"""The literature that an answer rests on, as one cell of a table."""

from collections.abc import Sequence
from functools import cached_property

from curation.domain.records import Records
from predictions.methods.evidence.reconciling import Support

SEPARATOR = " | "
"""Citations hold commas and semicolons of their own."""


class Citations:
    def __init__(self, records: Records) -> None:
        self._records = records

    def of(self, supports: Sequence[Support]) -> str:
        """Return each undisputed support's reference once, in their order."""
        references = (
            (self._of_sets if each.descriptor else self._of_measurements)[each.record_id]
            for each in supports
            if not each.dispute
        )
        return SEPARATOR.join(self._texts[key] for key in dict.fromkeys(references) if key in self._texts)

    @cached_property
    def _texts(self) -> dict[int, str]:
        references = self._records["references"]
        return {
            key: f"{citation} doi:{doi}" if doi not in citation else citation
            for key, citation, doi in references[["id", "citation", "doi"]].itertuples(index=False)
        }

    @cached_property
    def _of_measurements(self) -> dict[int, int]:
        return self._references_of("measurements")

    @cached_property
    def _of_sets(self) -> dict[int, int]:
        return self._references_of("descriptor_sets")

    def _references_of(self, table: str) -> dict[int, int]:
        rows = self._records[table]
        return dict(zip(rows.id.tolist(), rows.reference_id.tolist(), strict=True))
