"""Which of a solute's descriptor sets is used: the merge rules of Brown 2022, section 2.1.1."""

import pandas as pd


def preferred_sets(sets: pd.DataFrame) -> pd.Series:
    """True for at most one set of each solute, given columns id, solute_id, E S A B V L, method, pinned and year.

    A predicted set is never preferred. Of the others, a curator's pin wins; then the most complete set; then a
    published set over one fitted here; then the newest reference; then the set entered last. V follows from the
    structure, so it counts only to break a tie.
    """
    ranks = pd.DataFrame(
        {
            "pinned": sets.pinned.astype(bool),
            "completeness": sets[["E", "S", "A", "B", "L"]].notna().sum(axis=1),
            "published": sets.method == "experimental",
            "year": sets.year.astype(float).fillna(0),
            "has_volume": sets.V.notna(),
            "id": sets.id,
        }
    )
    candidates = ranks.assign(solute_id=sets.solute_id)[sets.method != "predicted"]
    best = candidates.sort_values(list(ranks.columns)).drop_duplicates("solute_id", keep="last")
    return sets.id.isin(best.id)
