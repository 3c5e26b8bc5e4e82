"""Finds the solutes of a snapshot by name, identifier, substructure, similarity and descriptor range."""
