from django.db import models

from curation.models.solutes import Solute


class StructureCheck(models.Model):
    """One comparison of a solute's structure with an independent source."""

    solute = models.ForeignKey(Solute, models.CASCADE, related_name="checks")

    def __str__(self) -> str:
        return f"Check of {self.solute}"


class Finding(models.Model):
    """A doubt about a record, its evidence, and what a curator decided."""

    solute = models.ForeignKey(Solute, models.CASCADE, related_name="findings")

    def __str__(self) -> str:
        return f"Finding on {self.solute}"
