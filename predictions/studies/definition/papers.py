"""The four papers' studies, ready to run. Where MOPAC is missing, those that want it use other features."""

from dataclasses import dataclass, replace

from predictions.science.features.sets import available
from predictions.studies.definition.method import StudyDefinition
from predictions.studies.definition.options import Selection, SplitMethod

BISTRIFLIMIDE = "O=S(=O)([N-]S(=O)(=O)C(F)(F)F)C(F)(F)F"
HYDROCARBONS = {"hexane": "CCCCCC", "cyclohexane": "C1CCCCC1", "benzene": "c1ccccc1"}

ARANDA = "Aranda et al. 2016"
TOOTS = "Toots et al. 2022"
PUZYN = "Puzyn et al. 2011"
PALOMBA = "Palomba et al. 2012"


@dataclass(frozen=True)
class PaperStudy:
    key: str
    title: str
    paper: str
    definition: StudyDefinition
    property: str = ""
    """The key of a built-in property. Without one, the study is of log K against air, across ionic liquids."""
    solute: str = ""
    anion: str = ""
    """The fixed solute and anion of such a study, as SMILES."""
    congeners_only: bool = False
    """Whether its compounds are limited to those of `congeners()`."""


def paper_studies() -> dict[str, PaperStudy]:
    return {study.key: study for study in (*_soil(), *_ionic_liquids(), *_congeners(), *_liver())}


def _soil() -> list[PaperStudy]:
    pool = StudyDefinition(("mordred", "rdkit", "fingerprints"), learner="replacement", split=SplitMethod.GIVEN)
    pinned = replace(pool, predicted=("log_kow", "log_s", "E"), pins=("predicted:log_kow", "predicted:E"))
    optimal = StudyDefinition(("coral",), learner="optimal_descriptor", split=SplitMethod.GIVEN)
    return [
        PaperStudy("koc_replacement", "Soil sorption: Replacement Method", ARANDA, pool, "log_koc"),
        PaperStudy("koc_kow_e", "Soil sorption: Replacement Method with log Kow and E", ARANDA, pinned, "log_koc"),
        PaperStudy("koc_optimal", "Soil sorption: optimal descriptor", ARANDA, optimal, "log_koc"),
    ]


def _ionic_liquids() -> list[PaperStudy]:
    methods = {
        "mlr": ("matching_pursuit", "matching pursuit"),
        "svr": ("svr", "support vector regression"),
        "gpr": ("gaussian_process", "Gaussian process"),
    }
    return [
        PaperStudy(
            f"{name}_tf2n_{short}",
            f"{name.capitalize()} in bis(triflyl)imides: {method}",
            TOOTS,
            StudyDefinition(("cation",), learner=learner, split=SplitMethod.NONE),
            solute=solute,
            anion=BISTRIFLIMIDE,
        )
        for name, solute in HYDROCARBONS.items()
        for short, (learner, method) in methods.items()
    ]


def _congeners() -> list[PaperStudy]:
    features = ("pm6",) if available("pm6") else ("rdkit",)
    # PLS is there to cope with correlated descriptors, so only exact repeats go.
    definition = StudyDefinition(features, learner="ga_pls", split=SplitMethod.RANK, test_share=0.25, collinear=1.0)
    properties = {"log_s": "solubility", "log_kow": "log Kow", "log_vp": "vapour pressure"}
    return [
        PaperStudy(
            f"pop_{key}", f"Chloro and bromo congeners, {name}: GA-PLS", PUZYN, definition, key, congeners_only=True
        )
        for key, name in properties.items()
    ]


def _liver() -> list[PaperStudy]:
    tree = StudyDefinition(
        ("voc_am1",) if available("voc_am1") else ("voc",),
        learner="model_tree",
        split=SplitMethod.GIVEN,
        folds=5,
        selection=Selection.PINNED,
        pins=("AMW", "Mor29u", "ALOGP", "Pol", "Se"),
    )
    networks = replace(tree, learner="networks")
    return [
        PaperStudy("liver_tree", "Blood to liver: M5′ model tree", PALOMBA, tree, "log_p_liver"),
        PaperStudy("liver_networks", "Blood to liver: fifty networks", PALOMBA, networks, "log_p_liver"),
    ]
