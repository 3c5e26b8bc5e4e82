"""The questions that the prediction pages ask."""

from typing import Any

import numpy as np
from django import forms

from partdb.web.controls import (
    NumberField,
    PhaseField,
    QuestionForm,
    StructureField,
    TemperatureField,
    TickField,
    YesNoField,
)
from partdb.web.visits import Visit
from predictions.calculators.log_d import Ionisation
from predictions.lfer.equations import COEFFICIENTS, STANDARD_TEMPERATURE, Equation, Form, Origin
from predictions.methods.systems import ASSUMED_RMSE
from predictions.predictor.properties import property_choices

LARGEST_COEFFICIENT = 100


def wet_field() -> forms.Field:
    return YesNoField("as is usual", "wet", "dry", label="Wet or dry")


def estimate_field() -> forms.Field:
    return TickField(label="Ask the models alone", help_text="Ignore what is measured.")


def property_options(visit: Visit) -> list[tuple[str, str]]:
    return [(each.key, each.name) for each in property_choices(visit.predictor())]


class SoluteForm(QuestionForm):
    smiles = StructureField(label="Solute", help_text="A name, CAS number, SMILES, InChI, InChIKey or molfile.")
    estimate = estimate_field()

    def __init__(self, visit: Visit) -> None:
        super().__init__(visit, visit.request.GET.dict() if self.is_asked(visit.request.GET) else None)
        self.initial = {**visit.request.GET.dict(), **self.initial}
        self.fields["smiles"].widget.attrs |= {
            "hx-get": visit.link("preview"),
            "hx-trigger": "input changed delay:200ms",
            "hx-target": "#preview",
            "hx-sync": "this:replace",
        }

    @staticmethod
    def is_asked(parameters: Any) -> bool:
        return "smiles" in parameters


class RatioForm(SoluteForm):
    solvent = PhaseField(required=False, help_text="Any liquid, air, a tissue or soil. Leave empty for descriptors.")
    against = PhaseField("air", required=False)
    wet = wet_field()
    temperature = TemperatureField()

    main = ("smiles", "solvent", "against")
    field_order = ["wet", "temperature", "ph", "pka_acid", "pka_base", "estimate"]

    def __init__(self, visit: Visit) -> None:
        super().__init__(visit)
        self.add_inputs(Ionisation)


class PropertyForm(SoluteForm):
    property = forms.ChoiceField(required=False)

    main = ("smiles", "property")
    field_order = ["estimate"]

    def __init__(self, visit: Visit) -> None:
        super().__init__(visit)
        self.fields["property"].choices = [("", "All properties"), *property_options(visit)]  # type: ignore[attr-defined]

    def clean(self) -> None:
        if any(self.data.get(name) for name in ("solvent", "against", "wet", "temperature")):
            self.add_error(
                None, "A property has its own phases and temperature. For others, ask for a partition ratio."
            )


class EquationForm(SoluteForm):
    against = PhaseField("air", label="Your equation is against", required=False)
    rmse = NumberField(
        label="Its RMSE", required=False, within=(0, 10), widget=forms.TextInput({"placeholder": ASSUMED_RMSE})
    )
    temperature = TemperatureField("Its temperature", "25 °C")
    answer_against = PhaseField(
        label="Answer against another phase", required=False, help_text="By the thermodynamic cycle."
    )

    main = ("smiles", *COEFFICIENTS, "against", "rmse")
    field_order = ["temperature", "answer_against", "ph", "pka_acid", "pka_base", "estimate"]

    def __init__(self, visit: Visit) -> None:
        super().__init__(visit)
        for name in COEFFICIENTS:
            bounds = -LARGEST_COEFFICIENT, LARGEST_COEFFICIENT
            widget = forms.TextInput({"placeholder": "0", "class": "short"})
            self.fields[name] = NumberField(label=name, required=False, within=bounds, widget=widget)
        self.add_inputs(Ionisation)

    @staticmethod
    def is_asked(parameters: Any) -> bool:
        return "smiles" in parameters and any(name in parameters for name in COEFFICIENTS)

    def clean(self) -> None:
        if not self.errors and not any(self.cleaned_data[name] for name in COEFFICIENTS[:-1]):
            self.add_error(None, "Give the coefficients of your equation.")

    def equation(self) -> Equation:
        asked = self.cleaned_data
        coefficients = np.array([asked[name] or 0.0 for name in COEFFICIENTS])
        form = next((form for form in Form if not coefficients[~form.terms].any()), Form.GOSS)
        assumed = f"You gave no RMSE for your equation, so {ASSUMED_RMSE} is assumed."
        rmse, notes = (ASSUMED_RMSE, (assumed,)) if asked["rmse"] is None else (asked["rmse"], ())
        covariance, kelvin = np.zeros((len(COEFFICIENTS),) * 2), asked["temperature"] or STANDARD_TEMPERATURE
        return Equation(coefficients, covariance, rmse, Origin.ENTERED, form, temperature=kelvin, notes=notes)
