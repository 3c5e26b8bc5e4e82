"""Hückel's π electrons: the charge of each atom, and how the charges answer when a site gains or loses a proton.

They carry a substituent's resonance effect through any ring system, as Hammett's constants do through benzene.
"""

from dataclasses import dataclass

import numpy as np

from predictions.science.pka.molecules import COULOMB, ELECTRONS, RESONANCE, Molecules

FERMI_LEVEL, SMEARING = 0.02, 0.18
"""In units of β. Orbitals are filled smoothly by their energy, so that separate π systems need not be told apart."""
INDUCTION = 0.35
"""How far a neighbour's withdrawal raises an atom's h."""
SINGLE, DOUBLE, TWISTED = 0.85, 1.08, 0.88
"""The factors on k for a single bond, a multiple bond, and each neighbour that crowds a single bond out of plane."""


@dataclass(frozen=True)
class PiElectrons:
    charges: np.ndarray
    """(m, n), for each atom of each molecule."""
    responses: np.ndarray
    """(s, n): the atom–atom polarisabilities, which are the electrons that each atom gains as a site's h rises."""
    bond_orders: np.ndarray
    """(s,): the sum of the π bond orders at each site."""
    is_conjugated: np.ndarray
    """(m, n): whether the atom is part of a π system."""


def pi_electrons(molecules: Molecules, rows: np.ndarray, atoms: np.ndarray) -> PiElectrons:
    """Solve every molecule. The s sites are those `atoms` of the molecules in those `rows`."""
    matrix = _hamiltonian(molecules)
    is_conjugated = (matrix != 0).any(axis=2)
    coulomb = COULOMB[molecules.types] + INDUCTION * molecules.adjacent_withdrawal
    count, size = is_conjugated.shape
    charges, responses, bond_orders = np.zeros((count, size)), np.zeros((len(rows), size)), np.zeros(len(rows))
    # Only the conjugated atoms are solved for. Their number is rounded up, so that few shapes of matrix are needed.
    widths = np.minimum(-(-is_conjugated.sum(axis=1) // 4) * 4, size)
    order = np.argsort(~is_conjugated, axis=1, kind="stable")
    places = np.argsort(order, axis=1)
    for width in np.unique(widths[widths > 0]):
        own = np.flatnonzero(widths == width)
        kept, diagonal = order[own, :width], np.arange(width)
        block = matrix[own[:, None, None], kept[:, :, None], kept[:, None, :]]
        links = block != 0
        block[:, diagonal, diagonal] = coulomb[own[:, None], kept]
        energies, orbitals = np.linalg.eigh(block)
        filling = 1 + np.tanh((energies - FERMI_LEVEL) / SMEARING)
        density = (orbitals * filling[:, None, :]) @ orbitals.mT
        charges[own[:, None], kept] = ELECTRONS[molecules.types[own[:, None], kept]] - density[:, diagonal, diagonal]

        sites = np.flatnonzero((widths[rows] == width) & is_conjugated[rows, atoms])
        at, place = np.searchsorted(own, rows[sites]), places[rows[sites], atoms[sites]]
        shared = orbitals[at] * orbitals[at, place][:, None, :]
        responses[sites[:, None], kept[at]] = np.vecdot(shared @ _slopes(energies, filling)[at], shared)
        bond_orders[sites] = np.vecdot(density[at, place], links[at, place])
    return PiElectrons(charges * is_conjugated, responses, bond_orders, is_conjugated)


def _hamiltonian(molecules: Molecules) -> np.ndarray:
    """Return the (m, n, n) k of each bond."""
    orders, types = molecules.orders, molecules.types
    on_tetrahedron = molecules.around(molecules.are("oxidised S", "P")) > 0
    strength = RESONANCE[types] * ~(on_tetrahedron & molecules.are("oxo O", "thiono S"))
    degree = molecules.bonded.sum(axis=2)
    flanks = (molecules.around(degree > 2) - 1).clip(0) * (degree > 2) * (molecules.aromatic_bonds > 0)
    twist = TWISTED**flanks
    single = SINGLE * twist[:, :, None] * twist[:, None, :]
    factor = np.where(orders == 1, single, np.where(orders >= 2, DOUBLE, molecules.bonded))
    return factor * strength[:, :, None] * strength[:, None, :]


def _slopes(energies: np.ndarray, filling: np.ndarray) -> np.ndarray:
    """Return the change of filling over that of energy for each pair of orbitals, or its limit for equal ones."""
    gaps = energies[:, :, None] - energies[:, None, :]
    equal = np.abs(gaps) < 1e-6
    limit = filling * (2 - filling) / SMEARING
    return np.where(equal, limit[:, :, None], (filling[:, :, None] - filling[:, None, :]) / np.where(equal, 1, gaps))
