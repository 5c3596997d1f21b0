"""What kind of drug a name stands for, by the stems of the WHO's nonproprietary names."""

import re

# Enzymes (less those that dissolve clots), antisense, gene therapy and clotting factors.
_MENDING = re.compile(r"(?:\S+ )??\w+(?:(?<!pl)(?<!kin)ase|rsen|gene|cog)\b(?! inhibitor)", re.I)
# Those that show on a scan or in a breath test. Iodine-131 and the other emitters that treat don't.
_TRACERS = "F 18, C 11, C 13, C 14, N 13, I 123, Tc 99m, Ga 67, Ga 68, Cu 64, Rb 82, In 111, Tl 201"
_ISOTOPES = "|".join(
    f"{element}[ -]?{mass}|{mass}-?{element}"
    for element, mass in map(str.split, _TRACERS.split(","))
)
_IMAGING = re.compile(rf"^gado|^io(?!do)\w+(?:ol|mide)$|(?<![\w-])(?:{_ISOTOPES})\b", re.I)


def mends_a_gene(name: str) -> bool:
    """Whether the drug is of a kind that replaces, splices or silences one gene."""
    return _MENDING.match(name) is not None


def is_for_imaging(name: str) -> bool:
    """Whether it is a tracer or a contrast agent, which finds a disease and does not treat it."""
    return _IMAGING.search(name) is not None
