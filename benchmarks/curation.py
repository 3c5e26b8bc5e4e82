"""How much of Brown's workbook `verify` confirms, and whether it finds known and planted errors.

python -m benchmarks.curation [SEED…]
"""

import os
import random
import re
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import django

PLANTED, GRAVEST = 50, 100
ERRORS = ("shifted decimal point", "two columns swapped", "neighbour's structure")
# What the findings' details say of each fault that the workbook is known to have.
KNOWN_FAULTS = {
    "CAS numbers that were dates": ("cas date", ""),
    "failed check digits": ("cas check digit", ""),
    "solutes that share a structure": ("duplicate solute", ""),
    "V against McGowan's": ("mcgowan volume", ""),
    "…by 0.02 a fluorine": ("mcgowan volume", "a fluorine"),
    "imidic acids": ("respelled structure", "imidic"),
    "five-valent nitro groups": ("respelled structure", "nitro group"),
    "uncharged isocyanides": ("respelled structure", "isocyanide"),
    "ozone": ("respelled structure", "four-valent oxygen"),
    "nitrous oxide": ("respelled structure", "misread"),
    "no reference of their own": ("source note", "reference of their own"),
    "flagged outliers": ("source note", "outliers"),
    "repeated keys": ("source note", "repeat"),
    "chemicals is wrong (876-20-0, 71990-00-6)": ("structure mismatch", "876-20-0|71990-00-6"),
}


@contextmanager
def rolled_back() -> Iterator[None]:
    from django.db import transaction

    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def brown_sets() -> list[Any]:
    from curation.models import DescriptorSet

    return list(DescriptorSet.objects.filter(batch__source="brown2022").select_related("solute").order_by("pk"))


def statuses() -> Counter[str]:
    return Counter(one.solute.verification for one in brown_sets())


def plant(seed: int) -> dict[int, str]:
    """Spoil random rows, with any change at all counting as an error. Returns the error of each solute."""
    rng, sets = random.Random(seed), brown_sets()
    planted: dict[int, str] = {}
    for row in rng.sample(range(len(sets) - 1), PLANTED):
        one, error = sets[row], ERRORS[len(planted) % len(ERRORS)]
        values = {name: getattr(one, name) for name in "ESABVL"}
        if error == ERRORS[0]:
            name = rng.choice([name for name, value in values.items() if value])
            setattr(one, name, values[name] * rng.choice([0.1, 10]))
        elif error == ERRORS[1]:
            pairs = [(a, b) for a in values for b in values if values[a] < values[b] and (b != "V" or values[a] > 0)]
            first, second = rng.choice(pairs)
            setattr(one, first, values[second])
            setattr(one, second, values[first])
        else:
            one.solute.entered = next(
                other.solute.smiles for other in sets[row:] if other.solute.form != one.solute.form
            )
            one.solute.save()
        one.save()
        planted[one.solute_id] = error
    return planted


def report_known_faults() -> None:
    from curation.models import Finding

    for fault, (kind, words) in KNOWN_FAULTS.items():
        found = [one for one in Finding.objects.filter(kind=kind) if re.search(words, one.detail)]
        solutes = {pk for one in found for pk in (one.solute_id, one.other_solute_id) if pk}
        counted = sum(
            int(re.findall(r" (\d[\d,]*) ", f" {one.detail}")[0].replace(",", "")) for one in found if not one.solute_id
        )
        print(f"  {fault}: {len(solutes) + counted:,}")


def main(seeds: list[int]) -> None:
    from django.core.management import call_command

    from curation.importing.loading import load_source
    from curation.models import Finding
    from predictions.checks.runs import check_everything

    call_command("migrate", verbosity=0)
    with rolled_back(), patch.dict(os.environ, PATH=""):
        load_source("brown2022", approve=True)
        print("Without Java:", dict(statuses()))
    load_source("brown2022", approve=True)
    print(check_everything())
    print("With Java:", dict(statuses()))
    report_known_faults()
    last = Finding.objects.latest("pk").pk
    for seed in seeds:
        with rolled_back():
            planted = plant(seed)
            check_everything()
            new = Finding.objects.filter(pk__gt=last)
            gravest = set(new.values_list("solute", flat=True)[:GRAVEST])
            missed = Counter(error for solute, error in planted.items() if solute not in gravest)
            print(
                f"Seed {seed}: {PLANTED - missed.total()} of {PLANTED} planted errors are among the {GRAVEST} gravest "
                f"of {new.count()} new findings. Missed: {dict(missed)}"
            )


if __name__ == "__main__":
    with TemporaryDirectory(ignore_cleanup_errors=True) as home:
        os.environ.pop("DATABASE_URL", None)
        os.environ.pop("REDIS_URL", None)
        os.environ |= {"PARTDB_HOME": home, "DJANGO_SETTINGS_MODULE": "partdb.settings"}
        django.setup()
        main([int(seed) for seed in sys.argv[1:]] or [1, 2, 3])
