"""Every method, and every recipe that a site keeps fitted."""

from collections.abc import Callable, Mapping
from pkgutil import resolve_name

from curation.domain.records import Records
from predictions.methods.method import Method
from predictions.snapshots.recipes import Recipe, Stage

DEFAULT_METHOD = "best"
METHODS: Mapping[str, str] = {
    "best": "predictions.methods.best:Best",
    "brown2022": "predictions.methods.brown2022:Brown2022",
}
"""By import path, so that a prediction imports only the method that it uses."""

_RECIPE_MODULES: tuple[str, ...] = (
    "predictions.methods.systems",
    "predictions.methods.brown2022.training",
    "predictions.methods.best",
    "predictions.methods.properties",
    "predictions.training.studies",
)
"""Each has a function `recipes(records)`."""


def method_named(name: str) -> type[Method]:
    if name not in METHODS:
        raise ValueError(f"There is no method “{name}”. Choose from: {', '.join(METHODS)}.")
    return resolve_name(METHODS[name])


def all_recipes(records: Records, up_to: Stage = Stage.STUDIES) -> list[Recipe]:
    sources: list[Callable[[Records], list[Recipe]]] = [resolve_name(f"{name}:recipes") for name in _RECIPE_MODULES]
    return [recipe for source in sources for recipe in source(records) if recipe.stage <= up_to]
