"""How work says where it has got to."""

from collections.abc import Callable

ProgressCallback = Callable[[str, float], object]
"""Is told the step in hand, and how far the work has come, from 0 to 1."""


def silent(step: str, done: float) -> None:
    """The progress of work that nobody watches."""
