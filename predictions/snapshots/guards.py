"""How a recipe says which of its validation figures must not get worse, and by how much."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

Figures = Mapping[str, float]


@dataclass(frozen=True)
class Margin:
    """An error is too much worse when it exceeds the live one both by this factor and by this amount."""

    factor: float
    amount: float

    def is_exceeded(self, live: float, new: float) -> bool:
        return new > max(live * self.factor, live + self.amount)


CLEARLY_WORSE = Margin(1.25, 0.02)
"""This suits two fits that were validated on much the same rows."""
FAR_WORSE = Margin(3, 1.0)
"""This suits an error in log K even where the new fit was validated on other and harder rows than the live one."""


@dataclass(frozen=True)
class Guard:
    """The figures whose names match `pattern`, such as `rmse_*`, may not rise by more than the margin."""

    pattern: str
    margin: Margin
    applies: Callable[[Figures, Figures], bool] = lambda live, new: True
    """It takes the live fit's figures and the new one's, and says whether the margin is fair between them."""

    def is_broken(self, figure: str, live: Figures, new: Figures) -> bool:
        is_guarded = fnmatchcase(figure, self.pattern) and self.applies(live, new)
        return is_guarded and self.margin.is_exceeded(live[figure], new[figure])


def risen_figures(guards: Sequence[Guard], live: Figures, new: Figures) -> list[str]:
    """Return a sentence for each figure of both fits that breaks one of the guards."""
    return [
        f"{figure} rose from {live[figure]:.3f} to {new[figure]:.3f}."
        for figure in live
        if figure in new and any(guard.is_broken(figure, live, new) for guard in guards)
    ]
