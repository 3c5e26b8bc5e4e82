"""Compares each structure with independent sources. No source's word ever overwrites a structure."""
