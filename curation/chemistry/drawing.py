"""Structures as pictures."""

from collections.abc import Sequence

from rdkit import Chem
from rdkit.Chem.Draw import rdMolDraw2D

from curation.chemistry.parsing import StructureError, shorten


def draw(smiles: str, highlight: Sequence[int] = (), width: int = 300, height: int = 200) -> str:
    """An `<svg>` element. `highlight` counts atoms from 0, in the order of the SMILES.

    Letters are drawn as paths, so no text of the input reaches the picture.
    """
    mol = Chem.MolFromSmiles(smiles.partition(" ")[0])
    if mol is None:
        raise StructureError(f"Cannot draw {shorten(smiles)}.")
    canvas = rdMolDraw2D.MolDraw2DSVG(width, height)
    canvas.drawOptions().clearBackground = False
    rdMolDraw2D.PrepareAndDrawMolecule(canvas, mol, highlightAtoms=[int(atom) for atom in highlight])
    canvas.FinishDrawing()
    svg = canvas.GetDrawingText()
    return svg[svg.index("<svg") :]
