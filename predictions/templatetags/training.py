"""Tells the staff, on every admin page, when their edits are not going live."""

from typing import Any

from django import template

from curation.models.roles import is_curator
from predictions.training.publishing import standstill

register = template.Library()


@register.inclusion_tag("admin/predictions/standstill.html", takes_context=True)
def standstill_notice(context: template.Context) -> dict[str, Any]:
    user = context.get("user")
    if not (user and user.is_active and user.is_staff) or not (found := standstill()):
        return {}
    return {"standstill": found, "may_decide": is_curator(user)}
