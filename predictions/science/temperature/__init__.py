"""How partitioning changes with temperature: enthalpies of solvation and of vaporisation."""
