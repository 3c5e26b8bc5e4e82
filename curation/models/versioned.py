"""What records, properties and studies share: a version, and a history whose entries belong to change sets."""

from functools import cache
from graphlib import TopologicalSorter
from typing import Any, Self

from django.apps import apps
from django.db import models, transaction
from simple_history.manager import HistoryManager
from simple_history.models import HistoricalRecords


class EditConflict(Exception):
    """Someone else changed the record first. The message is for the user."""

    @classmethod
    def over(cls, record: "Versioned") -> Self:
        return cls(f"Someone else changed “{record}” since you opened it. Open it again to see their version.")


class HistoryEntry(models.Model):
    change_set = models.ForeignKey("curation.ChangeSet", models.PROTECT, null=True, related_name="+")

    class Meta:
        abstract = True


class _HistoryManager(HistoryManager):
    @classmethod
    @cache
    def from_queryset(cls, queryset_class: type[models.QuerySet]) -> type[Self]:
        """simple_history would build this class anew at every use of `history`."""
        return super().from_queryset(queryset_class)


class Versioned(models.Model):
    version = models.PositiveIntegerField(
        default=1, editable=False, help_text="Counts the saves, so that two editors get a conflict."
    )
    history = HistoricalRecords(inherit=True, bases=[HistoryEntry], history_manager=_HistoryManager)

    class Meta:
        abstract = True

    def save(self, *args: Any, **kwargs: Any) -> None:
        """Raises EditConflict if the stored record is no longer the version that this one was read as."""
        with transaction.atomic():
            if not self._state.adding:
                unchanged = type(self)._default_manager.filter(pk=self.pk, version=self.version)
                if not unchanged.update(version=self.version + 1):
                    raise EditConflict.over(self)
                self.version += 1
            super().save(*args, **kwargs)

    def editable_values(self) -> dict[str, Any]:
        """What a person can edit, by column name."""
        fields = (field for field in self._meta.fields if field.editable and not field.primary_key)
        return {field.attname: getattr(self, field.attname) for field in fields}

    @classmethod
    def counted(cls, count: int) -> str:
        return f"{count:,} {cls._meta.verbose_name if count == 1 else cls._meta.verbose_name_plural}"

    @classmethod
    @cache
    def foreign_keys(cls) -> list[Any]:
        """The fields by which this points to other versioned rows."""
        fields = cls._meta.fields
        return [field for field in fields if field.related_model and issubclass(field.related_model, Versioned)]

    @classmethod
    @cache
    def pointers(cls) -> list[Any]:
        """The fields by which other versioned rows point to this."""
        return [field for model in versioned_models() for field in model.foreign_keys() if field.related_model is cls]


@cache
def versioned_models() -> tuple[type[Versioned], ...]:
    """Each points only to itself and to those before it."""
    targets = {
        model: [field.related_model for field in model.foreign_keys() if field.related_model is not model]
        for model in apps.get_models()
        if issubclass(model, Versioned)
    }
    return tuple(TopologicalSorter(targets).static_order())
