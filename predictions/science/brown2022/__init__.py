"""Iterative Fragment Selection (Brown 2022, doi:10.1007/s10953-022-01162-2, section 2.2). No Django."""
