"""Text to a molecule, with a message that says what is wrong when it cannot be read."""

import re

from rdkit import Chem, rdBase

MAX_ATOMS = 250
"""Heavy atoms. The largest solutes with measured descriptors have fewer than 100."""
MAX_LINE = 2_000
"""Characters of a SMILES, an InChI or a name."""
MAX_MOLFILE = 100_000

# Capitals that parse only because B and P are atoms. Boranes and phosphines this small are rarer than PCB or BBP.
ABBREVIATION = re.compile(r"(?=.*[BP])[BCFINOPS]{2,5}")
_EXTENDED = re.compile(r"(\S+)\s+\|([ -{}~]*)\|")
_BARE_METAL = re.compile(r"Na|Li|K|Ca|Mg|Zn|Hg|Si|Se|As|Pb|Al|Fe|Cu|H(?![a-z])")
# Older programs draw these without charges. Each pattern's atoms are (positive, negative), with the bond's new order.
_UNCHARGED_SPELLINGS = [
    (Chem.MolFromSmarts("[N+0D2$(N#N)]=[O+0D1]"), Chem.BondType.SINGLE),
    (Chem.MolFromSmarts("[O+0D2$(O(=O)=O)]=[O+0D1]"), Chem.BondType.SINGLE),
    (Chem.MolFromSmarts("[N+0D2,O+0D1]=[C+0D1H0]"), Chem.BondType.TRIPLE),
]

rdBase.DisableLog("rdApp.*")


class StructureError(ValueError):
    """A structure or identifier that partdb cannot use. The message is for the user."""


def shorten(text: str) -> str:
    return text if len(text) <= 60 else f"{text[:57]}…"


def is_molfile(text: str) -> bool:
    return "M  END" in text


def check_length(text: str) -> None:
    limit = MAX_MOLFILE if is_molfile(text) else MAX_LINE
    if len(text) > limit:
        raise StructureError(f"The text has {len(text):,} characters, and the limit is {limit:,}. Give one structure.")
    if not text.strip():
        raise StructureError("No structure was given.")


def parse(text: str) -> Chem.Mol:
    """The sanitised molecule of a SMILES, an InChI or a molfile."""
    check_length(text)
    if is_molfile(text):
        mol = _from_molfile(text)
    elif (text := text.strip()).startswith("InChI="):
        mol = _from_inchi(text)
    elif extended := _EXTENDED.fullmatch(text):
        mol = _from_extended_smiles(extended[1], extended[2])
    else:
        mol = _from_smiles(text)
    if not mol.GetNumAtoms():
        raise StructureError("The structure has no atoms.")
    _check_size(mol)
    return mol


def _check_size(mol: Chem.Mol) -> None:
    if (atoms := mol.GetNumHeavyAtoms()) > MAX_ATOMS:
        raise StructureError(f"The structure has {atoms:,} heavy atoms, and the limit is {MAX_ATOMS}.")


def _from_inchi(text: str) -> Chem.Mol:
    mol = Chem.MolFromInchi(text) if text.isascii() and len(text.split()) == 1 else None
    if mol is not None and "." in text and any(atom.GetNumRadicalElectrons() for atom in mol.GetAtoms()):
        raise StructureError("An InChI leaves out the bonds to a metal. Give this compound as a SMILES or a molfile.")
    # The InChI library reads what it can of a text that was cut short, and fills the rest with hydrogens.
    if mol is None or Chem.MolToInchi(mol).split("/")[1:4] != text.split("/")[1:4]:
        raise StructureError(f"Cannot read the InChI {shorten(text)}. Is it complete? If so, give a SMILES.")
    return mol


def _from_molfile(text: str) -> Chem.Mol:
    # Forms and spreadsheets strip the blank lines at the top, so the header is rebuilt above the counts line.
    counts = re.search(r"^[ \d]{6}.*V[23]000", text, re.MULTILINE)
    header = text[: counts.start()].splitlines() if counts else []
    block = "\n" * 3 + text[counts.start() :] if counts and len(header) != 3 else text
    drawn = Chem.MolFromMolBlock(block, sanitize=False)
    if drawn is None:
        raise StructureError("Cannot read the molfile. Is it complete, from its counts line to M  END?")
    if text.count("M  END") > 1:
        raise StructureError("The text holds several molfiles. Give one, or load them as an SDF file.")
    _check_size(drawn)
    if any(atom.HasQuery() for atom in drawn.GetAtoms()) or any(bond.HasQuery() for bond in drawn.GetBonds()):
        raise StructureError("The molfile has a wildcard atom or bond. Draw one definite compound.")
    if any(group.GetProp("TYPE") in ("SRU", "COP", "MON") for group in Chem.GetMolSubstanceGroups(drawn)):
        raise StructureError("The molfile draws a polymer. Draw one definite compound.")
    mol = None if _add_charges(drawn) else Chem.MolFromMolBlock(block)
    return _sanitised(drawn, "the molfile") if mol is None else mol


def _from_smiles(text: str) -> Chem.Mol:
    if not (text.isascii() and text.isprintable()) or " " in text:
        raise StructureError(
            f"“{shorten(text)}” is not a SMILES: it has a space or a character that SMILES does not use. "
            "Give the structure alone."
        )
    if ABBREVIATION.fullmatch(text):
        raise StructureError(
            f"{text} is ambiguous: it reads as a SMILES, but looks like an abbreviation. Give the full name or the "
            "CAS number. If you mean the SMILES, write its hydrogens, as in C[PH2]."
        )
    # RDKit's own clean-up misreads O=N#N, and takes an uncharged isocyanide for a radical.
    suspect = "[C]" in text or ("#N" in text and "=" in text)
    if not suspect and (mol := Chem.MolFromSmiles(text)) is not None:
        return mol
    drawn = Chem.MolFromSmiles(text, sanitize=False)
    if drawn is None:
        raise StructureError(f"Cannot read the SMILES {shorten(text)}. {_syntax_hint(text)}")
    _check_size(drawn)
    mol = None if _add_charges(drawn) else Chem.MolFromSmiles(text)
    return _sanitised(drawn, shorten(text)) if mol is None else mol


def _from_extended_smiles(smiles: str, extension: str) -> Chem.Mol:
    """Read ChemAxon's CXSMILES. A lone centre in an "and" or "or" group is of either hand, and so is left open.

    Where one such group holds every centre, the drawing stands for one diastereomer and its mirror image, and stays.
    """
    if re.search(r"(?:^|,)(?:Sg|RG|LN|m):|\$[^$]*_(?:R\d|p\b|AP)", extension):
        raise StructureError("The extended SMILES draws a polymer or a variable group. Give one definite compound.")
    mol, annotated = _from_smiles(smiles), Chem.MolFromSmiles(f"{smiles} |{extension}|")
    if annotated is None or annotated.GetNumAtoms() != mol.GetNumAtoms():
        raise StructureError(f"Cannot read the extension |{shorten(extension)}| of the SMILES. Give the SMILES alone.")
    centres = {atom.GetIdx() for atom in mol.GetAtoms() if atom.GetChiralTag() != Chem.ChiralType.CHI_UNSPECIFIED}
    for group in annotated.GetStereoGroups():
        members = {atom.GetIdx() for atom in group.GetAtoms()}
        if group.GetGroupType() != Chem.StereoGroupType.STEREO_ABSOLUTE and (len(members) == 1 or members != centres):
            for index in members:
                mol.GetAtomWithIdx(index).SetChiralTag(Chem.ChiralType.CHI_UNSPECIFIED)
    return _from_smiles(Chem.MolToSmiles(mol, allHsExplicit=True))


def _syntax_hint(text: str) -> str:
    bracketed = re.sub(rf"(\[[^]]*\])|({_BARE_METAL.pattern})", lambda match: match[1] or f"[{match[2]}]", text)
    if bracketed != text and Chem.MolFromSmiles(bracketed) is not None:
        return f"Elements other than B, C, N, O, P, S and the halogens need brackets: {shorten(bracketed)}"
    if text.count("(") != text.count(")") or text.count("[") != text.count("]"):
        return "A bracket is not closed."
    return "Check that each ring number appears twice, and the spelling of each atom."


def _add_charges(mol: Chem.Mol) -> bool:
    """Respell nitrous oxide, ozone, isocyanides and carbon monoxide in place. Returns whether there was any."""
    mol.UpdatePropertyCache(strict=False)
    changed = False
    for pattern, order in _UNCHARGED_SPELLINGS:
        while pair := mol.GetSubstructMatch(pattern):
            mol.GetBondBetweenAtoms(*pair).SetBondType(order)
            for index, charge in zip(pair, (1, -1), strict=True):
                atom = mol.GetAtomWithIdx(index)
                atom.SetFormalCharge(charge)
                atom.SetNumRadicalElectrons(0)
                atom.SetNoImplicit(True)
            changed = True
    return changed


def _sanitised(mol: Chem.Mol, where: str) -> Chem.Mol:
    try:
        Chem.SanitizeMol(mol)
    except Chem.KekulizeException:
        raise StructureError(
            f"Cannot place the double bonds in {where}. Is a ring nitrogen missing its hydrogen, [nH]?"
        ) from None
    except Chem.AtomValenceException as error:
        atom = mol.GetAtomWithIdx(error.cause.GetAtomIdx())
        hint = f"Is it missing a charge, as in [{atom.GetSymbol()}+]?" if atom.GetSymbol() in "NO" else "Check them."
        raise StructureError(
            f"Atom {atom.GetIdx() + 1} ({atom.GetSymbol()}) in {where} has too many bonds. {hint}"
        ) from None
    except Chem.MolSanitizeException:
        raise StructureError(f"An atom in {where} is marked aromatic, but is in no aromatic ring.") from None
    Chem.AssignStereochemistry(mol, cleanIt=True, force=True)
    return Chem.RemoveHs(mol)
