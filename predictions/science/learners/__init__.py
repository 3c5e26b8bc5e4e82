"""Learners. A module here that defines `LEARNER`, a subclass of `base.Learner`, is known by the module's name."""

from typing import TYPE_CHECKING

from predictions.science.registry import all_registered, registered

if TYPE_CHECKING:
    from predictions.science.learners.base import Learner


def learners() -> dict[str, type["Learner"]]:
    return all_registered(__name__, "LEARNER")


def learner(name: str) -> type["Learner"]:
    found = registered(__name__, name, "LEARNER")
    if found is None:
        raise KeyError(f"There is no learner {name!r}. Choose from {', '.join(learners())}.")
    return found
