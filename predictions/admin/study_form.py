"""The form that defines a study."""

from typing import Any

import msgspec
from django import forms
from django.core.exceptions import ValidationError
from django.utils.html import format_html, format_html_join

from curation.admin.versioned import VersionedForm
from curation.domain.abraham import DESCRIPTORS
from curation.models import ImportBatch, Property
from predictions.models import Study
from predictions.reports.property_cards import SELECTIONS, SPLITS
from predictions.science.features.sets import feature_sets
from predictions.science.learners import learners


class LinesField(forms.CharField):
    """A list of names, one on each line."""

    widget = forms.Textarea({"rows": 5})

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list | tuple) else value

    def to_python(self, value: Any) -> Any:
        return [line.strip() for line in (super().to_python(value) or "").splitlines() if line.strip()]

    def validate(self, value: Any) -> None:
        """An empty list is a value too."""


class SettingsField(LinesField):
    """Numbers by name, one on each line."""

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(f"{name} = {number}" for name, number in value.items()) if isinstance(value, dict) else value

    def to_python(self, value: Any) -> Any:
        settings = {}
        for line in super().to_python(value):
            name, _, number = (part.strip() for part in line.partition("="))
            try:
                settings[name] = msgspec.json.decode(number, type=int | float)
            except msgspec.DecodeError:
                raise ValidationError(
                    f"“{line}” is not of the form name = number, such as trees = 50 or share = 0.5."
                ) from None
        return settings


class StudyForm(VersionedForm):
    source = forms.ChoiceField(required=False)
    features = forms.MultipleChoiceField(required=False, widget=forms.CheckboxSelectMultiple)
    predicted = forms.MultipleChoiceField(required=False, widget=forms.CheckboxSelectMultiple)
    members = forms.MultipleChoiceField(required=False, widget=forms.CheckboxSelectMultiple)
    learner = forms.ChoiceField()
    split = forms.ChoiceField(choices=list(SPLITS.items()))
    selection = forms.ChoiceField(choices=list(SELECTIONS.items()))
    pins = LinesField(required=False)
    bans = LinesField(required=False)
    settings = SettingsField(required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not self.instance.pk and not self.initial.get("features"):
            self.initial["features"] = ["rdkit"]
        batches = ImportBatch.objects.filter(imported_at__isnull=False).values_list("source", "file_name")
        sources = {source or file for source, file in batches} | {self.instance.source}
        choices: dict[str, Any] = {
            "source": [("", "Any"), *((source, source) for source in sorted(sources - {""}))],
            "features": [(name, f"{name}: {each.title}") for name, each in feature_sets().items()],
            "predicted": [*((name, name) for name in DESCRIPTORS), *Property.objects.values_list("key", "name")],
            "members": Study.objects.exclude(pk=self.instance.pk).values_list("key", "title"),
            "learner": [(name, each.title) for name, each in learners().items()],
        }
        plain = forms.fields_for_model(Study)
        for name in self.declared_fields.keys() & self.fields.keys() - VersionedForm.declared_fields.keys():
            field, column = self.fields[name], plain[name]
            field.label, field.help_text = column.label, column.help_text
            if name in choices:
                field.choices = choices[name]  # type: ignore[attr-defined]
        if "settings" in self.fields:
            self.fields["settings"].help_text = _settings_help()


def _settings_help() -> str:
    def listed(kind: Any) -> str:
        rows = ((name, each.default, each.meaning) for name, each in kind.settings().items())
        return format_html_join("", "<br><code>{} = {}</code> {}", rows)

    each = format_html_join(
        "",
        "<p><strong>{}</strong>{}</p>",
        ((kind.title, listed(kind)) for kind in learners().values() if kind.settings()),
    )
    return format_html(
        "One on each line, as name = value. <details><summary>Each learner's settings</summary>{}</details>", each
    )
