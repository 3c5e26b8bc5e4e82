"""Turns the ids in a snapshot's tables into the columns that people read, and that `partdb load` reads again."""

import pandas as pd

from curation.domain.records import ORIGIN, Records

IDENTITY = ["name", "cas", "other_id", "smiles", "inchikey"]


def yes_no(flags: pd.Series) -> pd.Series:
    return pd.Series(pd.array(["no", "yes"], "str").take(flags.to_numpy(int)), flags.index)


def looked_up(table: pd.DataFrame, keys: pd.Series) -> pd.DataFrame:
    """The row of `table` for each key. An absent key gives empty text, and gaps for numbers."""
    codes, distinct = keys.factorize(use_na_sentinel=False)
    return without_gaps_in_text(table.reindex(distinct)).take(codes).set_axis(keys.index)


def without_gaps_in_text(table: pd.DataFrame) -> pd.DataFrame:
    filled = {
        header: column.astype("str").fillna("")
        for header, column in table.items()
        if pd.api.types.is_object_dtype(column) or (column.dtype == "str" and column.hasnans)
    }
    return table.assign(**filled)


def solute_columns(records: Records, ids: pd.Series) -> pd.DataFrame:
    return looked_up(records["solutes"].set_index("id")[IDENTITY], ids)


def reference_columns(records: Records, ids: pd.Series) -> pd.DataFrame:
    references = records["references"].set_index("id").rename(columns={"citation": "reference"})
    return looked_up(references[["reference", "doi", "year"]], ids).astype({"year": "Int64"})


def phases(records: Records) -> pd.DataFrame:
    """By solvent id: name, wet, kind, smiles, cas and per_kilogram."""
    solvents = records.phases
    compounds = solute_columns(records, solvents.compound_id)
    return solvents[["name", "kind"]].assign(
        wet=yes_no(solvents.wet),
        smiles=compounds.smiles.mask(solvents.cation != "", solvents.cation + "." + solvents.anion),
        cas=compounds.cas,
        per_kilogram=yes_no(solvents.per_kilogram),
    )


def pair_columns(described: pd.DataFrame, solvents: pd.Series, against: pd.Series) -> pd.DataFrame:
    """Both phases of each row, from a table such as `phases` gives. The names come first."""
    one, other = (
        looked_up(described, solvents).add_prefix("solvent_"),
        looked_up(described, against).add_prefix("against_"),
    )
    names = {"solvent_name": "solvent", "solvent_wet": "wet", "against_name": "against"}
    both = pd.concat([one, other], axis=1).rename(columns=names)
    return both[list(dict.fromkeys(["solvent", "wet", "against", *both.columns]))]


def source_columns(records: Records, rows: pd.DataFrame) -> pd.DataFrame:
    """Each row's source, credit and terms. Format 1 cannot tell two files of one name apart, and gives both's."""
    terms = records["sources"].groupby(ORIGIN).agg(lambda texts: " ".join(dict.fromkeys(filter(None, texts))))
    names, distinct = rows.source.factorize()
    stride = int(records["sources"].attribution.to_numpy().max(initial=0)) + 1
    places = pd.MultiIndex.from_product([distinct, range(stride)])
    by_place = terms.astype("str").reindex(places).reset_index(drop=True)
    return pd.concat([rows.source, looked_up(by_place, rows.attribution + names * stride)], axis=1)
