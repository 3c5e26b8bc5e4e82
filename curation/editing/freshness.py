"""The version check for an action on many rows, which knows when its page was shown but not each row's version."""

from datetime import datetime

from django.db.models import QuerySet

from curation.models import ChangeSet, EditConflict, Record, Status


def require_unedited_since(records: QuerySet, moment: datetime) -> None:
    """Raises EditConflict if someone has since edited one of the records, or a draft that one points to."""
    edits = records.model.history.filter(history_date__gt=moment).exclude(change_set__kind=ChangeSet.Kind.CHECK)
    if edited := records.filter(pk__in=edits.values("id")).first():
        raise EditConflict(f"“{edited}” has been changed since you opened the page, so nothing was done. Look again.")
    for link in records.model.links() if issubclass(records.model, Record) else ():
        drafts = link.related_model.objects.filter(status=Status.DRAFT)
        require_unedited_since(drafts.filter(pk__in=records.order_by().values(link.attname)), moment)
