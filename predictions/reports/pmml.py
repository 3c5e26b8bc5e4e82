"""A study's formula in PMML 4.1, which QsarDB's own software evaluates."""

from collections.abc import Mapping, Sequence
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from predictions.science.formulas import Formula, Sigmoids, Trees


def as_pmml(formula: Formula, fields: Sequence[str], target: str) -> Element | None:
    """An equation, a model tree or a network. None for a kernel or a forest, whose predictions are archived alone."""
    root = Element("PMML", xmlns="http://www.dmg.org/PMML-4_1", version="4.1")
    SubElement(SubElement(root, "Header"), "Application", name="partdb")
    dictionary = SubElement(root, "DataDictionary", numberOfFields=str(len(fields) + 1))
    for name in (target, *fields):
        SubElement(dictionary, "DataField", name=name, optype="continuous", dataType="double")
    writer = _Writer(fields, target)
    if formula.is_linear:
        writer.regression(root, formula.intercept, formula.slopes)
    elif formula.kernel or formula.slopes.any():
        return None
    elif formula.sigmoids:
        writer.network(root, formula.intercept, formula.sigmoids)
    elif formula.trees and formula.trees.slopes is not None:
        writer.tree(root, formula.intercept, formula.trees, formula.trees.slopes)
    else:
        return None
    return root


class _Writer:
    def __init__(self, fields: Sequence[str], target: str) -> None:
        self._fields, self._target = fields, target

    def regression(self, parent: Element, intercept: float, slopes: np.ndarray) -> None:
        table = SubElement(self._model(parent, "RegressionModel"), "RegressionTable", intercept=str(intercept))
        for name, slope in zip(self._fields, slopes, strict=True):
            SubElement(table, "NumericPredictor", name=name, coefficient=str(slope))

    def tree(self, parent: Element, intercept: float, tree: Trees, slopes: np.ndarray) -> None:
        """One segment for each leaf: the tests that lead to it, and its equation."""
        segments = SubElement(self._model(parent, "MiningModel"), "Segmentation", multipleModelMethod="selectFirst")
        paths: list[tuple[int, list[dict[str, str]]]] = [(0, [])]
        while paths:
            node, tests = paths.pop()
            if tree.left[node] != node:
                test = {"field": self._fields[tree.column[node]], "value": str(tree.threshold[node])}
                paths.append((tree.right[node], [*tests, test | {"operator": "greaterThan"}]))
                paths.append((tree.left[node], [*tests, test | {"operator": "lessOrEqual"}]))
                continue
            holder = segment = SubElement(segments, "Segment")
            if not tests:
                SubElement(segment, "True")
            elif len(tests) > 1:
                holder = SubElement(segment, "CompoundPredicate", booleanOperator="and")
            for test in tests:
                SubElement(holder, "SimplePredicate", test)
            self.regression(segment, intercept + tree.value[node], slopes[node])

    def network(self, parent: Element, intercept: float, units: Sigmoids) -> None:
        network = self._model(parent, "NeuralNetwork", activationFunction="logistic")
        inputs, hidden = SubElement(network, "NeuralInputs"), SubElement(network, "NeuralLayer")
        for number, name in enumerate(self._fields):
            _field(SubElement(inputs, "NeuralInput", id=f"x{number}"), name)
        for unit, (bias, weights) in enumerate(zip(units.bias, units.weights.T, strict=True)):
            _neuron(hidden, f"h{unit}", bias, {f"x{number}": weight for number, weight in enumerate(weights)})
        last = SubElement(network, "NeuralLayer", activationFunction="identity")
        _neuron(last, "y", intercept, {f"h{unit}": weight for unit, weight in enumerate(units.output)})
        _field(SubElement(SubElement(network, "NeuralOutputs"), "NeuralOutput", outputNeuron="y"), self._target)

    def _model(self, parent: Element, tag: str, **attributes: str) -> Element:
        model = SubElement(parent, tag, {"functionName": "regression", **attributes})
        schema = SubElement(model, "MiningSchema")
        SubElement(schema, "MiningField", name=self._target, usageType="predicted")
        for name in self._fields:
            SubElement(schema, "MiningField", name=name)
        return model


def _field(parent: Element, name: str) -> None:
    SubElement(SubElement(parent, "DerivedField", optype="continuous", dataType="double"), "FieldRef", field=name)


def _neuron(layer: Element, name: str, bias: float, weights: Mapping[str, float]) -> None:
    neuron = SubElement(layer, "Neuron", id=name, bias=str(bias))
    for source, weight in weights.items():
        SubElement(neuron, "Con", {"from": source, "weight": str(weight)})
