from curation.models.batches import Attribution, ImportBatch
from curation.models.change_sets import ChangeSet, StateChange
from curation.models.checks import CheckRun, Finding, Listing, StructureCheck
from curation.models.components import Component
from curation.models.descriptors import DescriptorSet
from curation.models.jobs import Job
from curation.models.measurements import Citation, Measurement, Property
from curation.models.proposals import Proposal
from curation.models.records import Record, Split, Status
from curation.models.references import Reference
from curation.models.solutes import Solute, Verification
from curation.models.solvents import Solvent
from curation.models.systems import SystemParameters
from curation.models.tokens import Token
from curation.models.versioned import EditConflict, Versioned, versioned_models

__all__ = [
    "Attribution",
    "ChangeSet",
    "CheckRun",
    "Citation",
    "Component",
    "DescriptorSet",
    "EditConflict",
    "Finding",
    "ImportBatch",
    "Job",
    "Listing",
    "Measurement",
    "Property",
    "Proposal",
    "Record",
    "Reference",
    "Solute",
    "Solvent",
    "Split",
    "StateChange",
    "Status",
    "StructureCheck",
    "SystemParameters",
    "Token",
    "Verification",
    "Versioned",
    "versioned_models",
]
