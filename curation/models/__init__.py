from curation.models.batches import ImportBatch
from curation.models.checks import CheckRun, Finding, Listing, StructureCheck
from curation.models.descriptors import DescriptorSet
from curation.models.jobs import Job
from curation.models.measurements import Citation, Measurement, Property
from curation.models.proposals import Proposal
from curation.models.records import EditConflict, Record, Split, Status
from curation.models.references import Reference
from curation.models.solutes import Solute, Verification
from curation.models.solvents import Solvent
from curation.models.systems import SystemParameters
from curation.models.tokens import Token

__all__ = [
    "CheckRun",
    "Citation",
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
    "Status",
    "StructureCheck",
    "SystemParameters",
    "Token",
    "Verification",
]
