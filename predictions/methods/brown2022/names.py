"""What this method's models are called in a snapshot."""

from predictions.science.lfer.correlations import PARAMETERS
from predictions.science.lfer.equations import MODELLED

FRAGMENTS = "brown2022.fragments"
SIDES = "brown2022.sides"
CORRELATIONS = "brown2022.correlations"
EXPANDED = "brown2022.expanded"
DESCRIPTOR_MODELS = {name: f"brown2022.descriptor.{name}" for name in MODELLED}
PARAMETER_MODELS = {name: f"brown2022.parameter.{name}" for name in PARAMETERS}
ESTIMATING = (*DESCRIPTOR_MODELS.values(), CORRELATIONS, *PARAMETER_MODELS.values())
"""All that a prediction needs. None of them holds a structure or a measured value."""
