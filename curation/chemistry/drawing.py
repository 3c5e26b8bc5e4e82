"""Structures as pictures."""

import re
from collections.abc import Sequence

from rdkit import Chem
from rdkit.Chem.Draw import rdMolDraw2D

from curation.chemistry.parsing import MAX_ATOMS, MAX_LINE, StructureError, shorten


def draw(smiles: str, highlight: Sequence[int] = (), width: int = 300, height: int = 200) -> str:
    """An `<svg>` element. `highlight` counts atoms from 0, in the order of the SMILES.

    Letters are drawn as paths, so no text of the input reaches the picture.
    """
    mol = Chem.MolFromSmiles(smiles.partition(" ")[0]) if len(smiles) <= MAX_LINE else None
    if mol is None or mol.GetNumHeavyAtoms() > MAX_ATOMS:
        raise StructureError(f"Cannot draw {shorten(smiles)}.")
    canvas = rdMolDraw2D.MolDraw2DSVG(width, height)
    options = canvas.drawOptions()
    options.clearBackground = False
    # Upper limits, so that a small molecule does not fill the picture.
    options.fixedBondLength, options.maxFontSize = 38, 20
    marked = [int(atom) for atom in highlight if 0 <= atom < mol.GetNumAtoms()]
    rdMolDraw2D.PrepareAndDrawMolecule(canvas, mol, highlightAtoms=marked)
    canvas.FinishDrawing()
    svg = canvas.GetDrawingText()
    return re.sub(r"style='([^']*)'", _as_attributes, svg[svg.index("<svg") :])


def _as_attributes(style: re.Match[str]) -> str:
    """A strict content security policy blocks `style`, but not the attributes that mean the same."""
    return " ".join(f"{name}='{value}'" for name, value in re.findall(r"([\w-]+):([^;]+)", style[1]))
