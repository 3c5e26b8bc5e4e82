"""Chooses the descriptor model's kernel settings, on the training part of Brown 2022 alone.

    python -m benchmarks.tune            writes predictions/science/gp/descriptors/settings.json
    python -m benchmarks.tune --check    tunes and fits without each third in turn, and scores that third
    python -m benchmarks.tune --solvents scores the solvent prior, with each of its settings halved and doubled

The settings maximise the marginal likelihood under a weak prior, summed over blocks of similar molecules. In the
search every part of the kernel may grow a little with a molecule's complexity, so that a few glycosides do not decide
for all. The model keeps that only for the noise, which did better in cross-validation.
"""

import argparse
from dataclasses import asdict, replace

import msgspec
import numpy as np
import pandas as pd
from scipy import sparse
from scipy.linalg import lapack

from benchmarks.holdout import training_records
from curation.domain.abraham import DESCRIPTORS
from curation.domain.records import Records
from predictions.methods import best
from predictions.methods.best import solvents
from predictions.methods.best.descriptors import ESTIMATES
from predictions.methods.systems import SYSTEMS
from predictions.science.estimates import Z95
from predictions.science.features.graph.features import Features, featurise
from predictions.science.features.graph.fragments import FAMILIES, family
from predictions.science.features.graph.profile import LOG_KOW
from predictions.science.gp.descriptors import covariance
from predictions.science.gp.descriptors.covariance import SETTINGS_FILE, DescriptorKernel
from predictions.science.gp.descriptors.fitting import fit_descriptors, fit_hydrophobicity
from predictions.science.gp.descriptors.hydrophobicity import Hydrophobicity, informed
from predictions.science.gp.numerics import LEAST_NOISE
from predictions.science.gp.solvents import SCATTER, Prior
from predictions.science.lfer.equations import MODELLED, design_matrix
from predictions.snapshots.building import build

BLOCK, STEPS, RATE = 1100, 20, 0.35
PACE = {"relevance": 1, "slopes": 2, "families": 2, "amplitude": 0.3, "fragment_amplitude": 0.3, "noise": 0.3}
_GROWTH = np.array([1] + [300] * 9)
STIFFNESS = {"relevance": 0.5, "slopes": 0.1, "families": 0.05, "noise": 1} | dict.fromkeys(
    ["amplitude", "fragment_amplitude"], _GROWTH
)
"""The precision of each setting's Gaussian prior, about its starting value."""
TYPICAL_SIZE = {"E": 0.6, "S": 1.0, "A": 0.5, "B": 0.5, "L": 1.5, LOG_KOW: 2.5}
POOLING = 0.3
"""How far each descriptor's relevances are drawn to the mean of all five."""
MOST_LOG_KOW = 3300

Settings = dict[str, np.ndarray]


class Search:
    def __init__(self, features: Features) -> None:
        self.shape = covariance.compress(features.profile_x100)
        self.shape -= self.shape.mean(axis=0)
        self.linear, self.complexity = covariance.linear_terms(features), covariance.complexity(features)
        fragments = features.fragments
        vocabulary, columns = np.unique(fragments.keys, return_inverse=True)
        counts = sparse.csc_array((fragments.counts.astype(np.float32), (fragments.molecule, columns)))
        tables = [counts[:, family(vocabulary) == number] for number in range(len(FAMILIES))]
        self.grams = np.stack([(table @ table.T).toarray() for table in tables], axis=-1)

    def tune(self, values: np.ndarray, size: float) -> DescriptorKernel:
        """Adam, from settings that suit a descriptor of that size."""
        constant = np.eye(self.complexity.shape[1])[0]
        start = {
            "relevance": -3.3 - np.log(self.shape.std(axis=0).clip(0.25)),
            "slopes": np.append(-8 + 2 * np.log(size / self.linear[:, :-1].std(axis=0).clip(0.5)), 0),
            "families": np.full(len(FAMILIES), -9 + 2 * np.log(size)),
            "amplitude": constant * (np.log(size) - 1.5),
            "fragment_amplitude": constant * 0,
            "noise": constant * (np.log(size) - 2.8),
        }
        settings = {name: value.copy() for name, value in start.items()}
        mean, square = ({name: 0 * value for name, value in start.items()} for _ in range(2))
        random = np.random.default_rng(0)
        for step in range(1, STEPS + 1):
            order = np.argsort(self.shape @ random.normal(size=self.shape.shape[1]))
            blocks = np.array_split(order, max(1, round(len(order) / BLOCK)))
            gradients = [self._gradient(settings, np.sort(rows), values) for rows in blocks]
            for name, value in settings.items():
                slope = sum(each[name] for each in gradients) + STIFFNESS[name] * (value - start[name])
                mean[name], square[name] = 0.7 * mean[name] + 0.3 * slope, 0.9 * square[name] + 0.1 * slope**2
                move = mean[name] / (1 - 0.7**step) / (np.sqrt(square[name] / (1 - 0.9**step)) + 0.3)
                value -= RATE * PACE[name] * (1 - 0.8 * step / STEPS) * move
        smooth = np.median(np.exp(self.complexity @ settings.pop("amplitude")))
        settings["families"] += 2 * np.median(self.complexity @ settings.pop("fragment_amplitude"))
        rounded = {name: value.round(2).tolist() for name, value in settings.items()}
        return DescriptorKernel(variance=round(float(smooth**2), 4), **rounded)

    def _gradient(self, settings: Settings, rows: np.ndarray, values: np.ndarray) -> Settings:
        """Of the negative log marginal likelihood of those rows."""
        terms, grams = self.complexity[rows], self.grams[np.ix_(rows, rows)]
        smooth, added, noise = (np.exp(terms @ settings[name]) for name in ("amplitude", "fragment_amplitude", "noise"))
        positions = (self.shape[rows] * np.exp(settings["relevance"])).astype(np.float32)
        distance = covariance.distances(positions, covariance.as_targets(positions))
        linear = self.linear[rows] * np.exp(settings["slopes"] / 2)
        weights = np.exp(settings["families"]).astype(np.float32)
        decay = np.exp(-distance) * np.outer(smooth, smooth)
        smooth_part = decay * (1 + distance)
        fragment_part = (grams.reshape(-1, len(weights)) @ weights).reshape(decay.shape) * np.outer(added, added)
        matrix = smooth_part + fragment_part + linear @ linear.T + np.diag(noise**2 + LEAST_NOISE)

        half = lapack.dpotri(np.linalg.cholesky(matrix), lower=1)[0]
        inverse = half + half.T - np.diag(half.diagonal())
        pulls = inverse @ values[rows]
        excess = inverse - np.outer(pulls, pulls)
        tension = excess * decay
        by_family = (excess * np.outer(added, added)).astype(np.float32).ravel() @ grams.reshape(-1, len(weights))
        return {
            "relevance": (positions * (tension @ positions)).sum(axis=0) - tension.sum(axis=1) @ positions**2,
            "slopes": (linear * (excess @ linear)).sum(axis=0) / 2,
            "families": weights * by_family / 2,
            "amplitude": np.vecdot(excess, smooth_part) @ terms,
            "fragment_amplitude": np.vecdot(excess, fragment_part) @ terms,
            "noise": (excess.diagonal() * noise**2) @ terms,
        }


def tune_log_kow(log_kow: pd.Series) -> DescriptorKernel:
    sample = log_kow.sample(min(len(log_kow), MOST_LOG_KOW), random_state=0)
    return Search(featurise(sample.index.tolist())).tune(sample.to_numpy(), TYPICAL_SIZE[LOG_KOW])


def tune(sets: pd.DataFrame, hydrophobicity: Hydrophobicity) -> dict[str, DescriptorKernel]:
    search = Search(informed(featurise(sets.index.tolist()), hydrophobicity))
    kernels = {name: search.tune(sets[name].to_numpy(), TYPICAL_SIZE[name]) for name in MODELLED}
    pooled = np.mean([kernel.relevance for kernel in kernels.values()], axis=0)
    return {
        name: replace(kernel, relevance=(kernel.relevance + POOLING * (pooled - kernel.relevance)).round(2).tolist())
        for name, kernel in kernels.items()
    }


def check(sets: pd.DataFrame, log_kow: pd.Series) -> None:
    """Only the kernel of log Kow, which is taken as it stands, has seen the third that is scored."""
    folds = np.random.default_rng(0).permutation(len(sets)) % 3
    misses, errors = np.empty((2, *sets.shape))
    for out in (folds == fold for fold in range(3)):
        known, others = sets[~out], log_kow.drop(sets.index[out], errors="ignore")
        hydrophobicity = fit_hydrophobicity(others.index.tolist(), others.to_numpy())
        fit = fit_descriptors(known.index.tolist(), known.to_numpy(), hydrophobicity, tune(known, hydrophobicity))
        estimates = fit.model.estimate(sets.index[out].tolist())
        misses[out], errors[out] = estimates.values - sets[out], estimates.errors
    print("RMSE    ", np.sqrt(np.mean(misses**2, axis=0)).round(4))
    print("MAE     ", np.abs(misses).mean(axis=0).round(4))
    print("coverage", (np.abs(misses) <= Z95 * errors).mean(axis=0).round(3))


def score_solvent_priors(records: Records) -> None:
    """Leaves each solvent out. The log score also judges the errors: lower is better."""
    snapshot = build(records, [SYSTEMS, *best.recipes(records)])
    upstream = {each.name: snapshot.model(each.name, each.model) for each in (SYSTEMS, ESTIMATES)}
    ratios, liquids = solvents.training_data(solvents.SOLVENTS.rows(records), upstream)
    factors = design_matrix(ratios[list(DESCRIPTORS)].to_numpy())[:, 1:]
    changes = [{name: value * factor} for name, value in asdict(Prior()).items() for factor in (0.5, 2)]
    for change in [{}, *changes]:
        model = solvents.fit_solvents(ratios, liquids, Prior(**change))
        rows = pd.Index(model.forms).get_indexer(ratios.solvent)
        parameters, spread = (each[rows] for each in model.process.left_out())
        squares = (np.vecdot(factors, parameters) - ratios.value) ** 2
        variances = np.einsum("ni,nij,nj->n", factors, spread, factors) + SCATTER**2
        score = np.mean(squares / variances + np.log(variances))
        print(f"{change!s:<24}RMSE {np.sqrt(squares.mean()):.3f}   log score {score:.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--check", action="store_true")
    parser.add_argument("--solvents", action="store_true")
    options, records = parser.parse_args(), training_records()
    sets = records.descriptors.groupby("form")[list(MODELLED)].mean().dropna()
    log_kow = records.property_values("log_kow").groupby("form").value.median()
    if options.solvents:
        score_solvent_priors(records)
    elif options.check:
        check(sets, log_kow)
    else:
        kernel = tune_log_kow(log_kow)
        kernels = tune(sets, fit_hydrophobicity(log_kow.index.tolist(), log_kow.to_numpy(), kernel))
        SETTINGS_FILE.write_bytes(msgspec.json.encode(kernels | {LOG_KOW: kernel}) + b"\n")


if __name__ == "__main__":
    main()
