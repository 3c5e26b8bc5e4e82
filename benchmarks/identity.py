"""Whether names lead to the right compound, on the site in PARTDB_HOME, which has the default sources and is trained.

python -m benchmarks.identity consistency      # name, CAS number and SMILES of every solute give one answer
python -m benchmarks.identity synonyms [SEED]  # what 300 of the catalogue's synonyms are read as, to be judged
python -m benchmarks.identity findings [SEED]  # 50 of the grave findings, to be judged, after `partdb verify`
"""

import os
import random
import re
import sys

import django
import pandas as pd

import partdb
from curation.chemistry import catalogue

GRAVE, SAMPLED_FINDINGS = 50, 50
KINDS_OF_SYNONYM = {
    "abbreviation": (100, r"[a-z]{2,5}"),
    "trade name": (75, r"[a-z]{5,12}(?: [a-z]{0,3} ?\d+[a-z]?)?"),
    "polymer or mixture": (50, r".*(?:poly|resin|oil\b|wax|mixture|rubber).*"),
    "any": (75, r".+"),
}


def consistency() -> None:
    solutes = partdb.dataset("solutes").query("name != '' and cas != ''").drop_duplicates("id").reset_index(drop=True)
    answers = {}
    for column in ("name", "cas", "smiles"):
        asked = pd.DataFrame({column: solutes[column]})
        tables = [partdb.predict(asked), partdb.predict(asked, property=["log_kow", "log_s", "mp", "bp"])]
        answers[column] = pd.concat([each.select_dtypes("float") for each in tables], axis=1).round(4).fillna(-999)
        solutes[f"{column}_error"] = tables[0].error
    differ = (answers["name"] != answers["smiles"]).any(axis=1) | (answers["cas"] != answers["smiles"]).any(axis=1)
    refused = (solutes.name_error != "") | (solutes.cas_error != "")
    print(solutes[differ][["name", "cas", "smiles", "name_error", "cas_error"]].to_csv(sep="\t", index=False))
    print(
        f"Of {len(solutes):,} solutes with a name and a CAS number, {(~differ).sum():,} get one answer. "
        f"For {(differ & refused).sum()} the name or the number is refused, and {(differ & ~refused).sum()} differ."
    )


def synonyms(seed: int) -> None:
    draw, listed = random.Random(seed), sorted(catalogue.synonyms())
    sample = [
        (kind, name, meant)
        for kind, (count, pattern) in KINDS_OF_SYNONYM.items()
        for name, meant in draw.sample([each for each in listed if re.fullmatch(pattern, each[0])], count)
    ]
    table = pd.DataFrame(sample, columns=["kind", "name", "listed under"])
    answers = partdb.predict(table[["name"]])
    table = table.assign(read_as=answers.solute_used, smiles=answers.smiles_used)[answers.error == ""]
    print(table.to_csv(sep="\t", index=False))
    print(f"{len(sample) - len(table)} of {len(sample)} are refused.")


def findings(seed: int) -> None:
    from curation.models import Finding

    waiting = Finding.objects.filter(state=Finding.State.OPEN)
    grave = list(waiting.filter(severity__gte=GRAVE).select_related("solute").order_by("key"))
    for each in random.Random(seed).sample(grave, min(SAMPLED_FINDINGS, len(grave))):
        print(f"{each.severity:.0f}", each, each.solute and each.solute.smiles, each.detail, each.action, sep="\t")
    print(f"{len(grave)} of {waiting.count():,} open findings are grave.")


if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "partdb.settings")
    django.setup()
    part, *seeds = sys.argv[1:] or [""]
    if part == "consistency":
        consistency()
    elif part in ("synonyms", "findings"):
        (synonyms if part == "synonyms" else findings)(int(next(iter(seeds), 1)))
    else:
        sys.exit(__doc__)
