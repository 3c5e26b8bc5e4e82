"""Doubts about measurements that need no model."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import median

from curation.domain.quantities import LOG_TOLERANCE
from curation.findings.doubts import Doubt, Kind, gravity_between
from curation.findings.tables import Tables

_SAME_QUANTITY = ["solute_id", "key", "solvent_id", "against_id", "kelvin", "state", "site"]


def disagreeing_values(tables: Tables) -> Iterator[Doubt]:
    """A property that states no tolerance, and is no logarithm, has half the standard deviation of its values."""
    rows = tables.one_way
    tolerances = {
        key: (tables.quantities[key].tolerance or values.std() / 2) if key else LOG_TOLERANCE
        for key, values in rows.groupby("key").value
    }
    alike = rows.groupby(_SAME_QUANTITY).value
    rows = rows.assign(
        excess=(alike.transform("max") - alike.transform("min")) / rows.key.map(tolerances).astype(float)
    )
    for (solute, key, solvent, against, *_), rivals in rows[rows.excess > 1].groupby(_SAME_QUANTITY):
        listed = ", ".join(f"{value:.4g}" for value in sorted(rivals.value))
        yield Doubt(
            Kind.DISAGREEMENT,
            gravity_between(25, 75, rivals.excess.max()),
            f"The values of {tables.quantity(key, solvent, against)} disagree: {listed}.",
            (*rivals.id, *rivals.value),
            int(solute),
            measurements=tuple(rivals.id),
        )


@dataclass(frozen=True)
class _Route:
    """A way from a solute's best-measured phase to another, by measured pairs of phases."""

    phases: tuple[int, ...]
    log_k: float


def broken_cycles(tables: Tables) -> Iterator[Doubt]:
    """Round any loop of phases, a solute's log K must add up to zero. Each solute's worst loop is reported."""
    rows = tables.one_way.query("key == ''")
    steps: dict[tuple[int, float], dict[tuple[int, int], list]] = defaultdict(lambda: defaultdict(list))
    for row in rows.itertuples():
        steps[row.solute_id, row.kelvin][row.solvent_id, row.against_id].append(row)
    for (solute, _), pairs in steps.items():
        loops = _loops({pair: median(row.value for row in alike) for pair, alike in pairs.items()})
        if broken := [loop for loop in loops if abs(loop.log_k) > LOG_TOLERANCE]:
            worst = max(broken, key=lambda loop: abs(loop.log_k))
            sides = zip(worst.phases, worst.phases[1:], strict=False)
            involved = [row for side in sides for row in pairs[max(side), min(side)]]
            way = " → ".join(tables.phases[phase] for phase in worst.phases)
            yield Doubt(
                Kind.CYCLE,
                gravity_between(25, 75, abs(worst.log_k) / LOG_TOLERANCE),
                f"The cycle {way} misses closing by {abs(worst.log_k):.2f} log units."
                + (f" {len(broken)} of its {len(loops)} cycles are broken." if len(loops) > 1 else ""),
                tuple(sorted((row.id, row.value) for row in involved)),
                solute,
                measurements=tuple(row.id for row in involved),
            )


def _loops(log_k: dict[tuple[int, int], float]) -> list[_Route]:
    """The independent cycles: each is closed by one pair that a breadth-first tree of the phases leaves out."""
    neighbours: dict[int, dict[int, float]] = defaultdict(dict)
    for (solvent, against), value in log_k.items():
        neighbours[against][solvent], neighbours[solvent][against] = value, -value
    routes: dict[int, _Route] = {}
    for root in sorted(neighbours, key=lambda phase: -len(neighbours[phase])):
        queue = [] if root in routes else [routes.setdefault(root, _Route((root,), 0.0))]
        for route in queue:
            for phase, value in neighbours[route.phases[-1]].items():
                if phase not in routes:
                    queue.append(routes.setdefault(phase, _Route((*route.phases, phase), route.log_k + value)))
    return [
        _Route(out.phases + back.phases[::-1], out.log_k + value - back.log_k)
        for (solvent, against), value in log_k.items()
        for out, back in [(routes[against], routes[solvent])]
        if out.phases != back.phases[:-1] and back.phases != out.phases[:-1]
    ]
