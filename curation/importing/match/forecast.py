"""Tells a preview which of its new values would be disputed. Only the models can say, so it asks them by a signal."""

from dataclasses import replace

from django.dispatch import Signal

from curation.importing.match.plans import ImportPlan
from curation.importing.reports import Report
from curation.models import Measurement

disputes_wanted = Signal()
"""Is sent with unsaved `measurements`. A receiver returns why each would be disputed, or an empty text."""

MOST_JUDGED = 5_000
"""A preview judges no more than its first so many new values. All are judged once they are approved."""


def with_disputes(report: Report, plan: ImportPlan) -> Report:
    values = plan.new[Measurement][:MOST_JUDGED]
    replies = disputes_wanted.send(Measurement, measurements=values) if values else []
    found = {
        value.row: reason
        for _, reasons in replies
        for value, reason in zip(values, reasons or (), strict=True)
        if reason
    }
    verdicts = [
        replace(each, reason=f"It would be disputed. {found[each.row]} {each.reason}".strip(), is_disputed=True)
        if each.row in found
        else each
        for each in report.verdicts
    ]
    return replace(report, verdicts=verdicts)
