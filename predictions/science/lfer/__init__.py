"""Linear free energy relationships: equations, cycles, calibration and calculators. No Django."""
