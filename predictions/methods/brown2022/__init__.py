"""The method of Brown 2022 (doi:10.1007/s10953-022-01162-2), refitted from the curated records."""

from predictions.methods.brown2022.method import Brown2022

__all__ = ["Brown2022"]
