"""Find the DrugBank drug that a regulator's name or another database's identifier stands for."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

import pandas as pd

from kgsparql.sources.catalogue.entries import read_toml

FILES = (
    "drugbank-vocabulary",
    "repodb",
    "drugcentral-identifiers",
    "chembl-names",
    "mechanism-drugbank-ids",
    "mechanism-chembl-ids",
)
"""The catalogue's files that the index is made from."""

_SALTS = read_toml("rules")["salts"]
# A mono-, di- or triphosphate is a nucleotide, not a salt.
_COUNTER_ION = re.compile(
    rf"(?:(?:mono|di|tri|tetra|hemi|sesqui|bi)(?!phosphate))?(?:{'|'.join(_SALTS['ions'])})"
)
_STEREO = re.compile(r" [dls] (?=\w+ate\b)")  # as in "cabozantinib S-malate"
# The FDA tells biologics apart by four letters without meaning: "burosumab-twza".
_FDA_SUFFIX = re.compile(r"(?<=\w{5})-(?!alfa|beta|zeta)[a-z]{4}$")


def _key(name: str) -> str:
    return " ".join(re.findall(r"[\w+]+", name.lower()))


def _stems(key: str) -> Iterator[str]:
    """The name with less and less of its salt: "imatinib mesylate" gives "imatinib"."""
    words = _STEREO.sub(" ", key).split()
    while len(words) > 1 and _COUNTER_ION.fullmatch(words[-1]):
        words.pop()
        # In sodium chloride or zinc acetate, the salt is the drug.
        if not _COUNTER_ION.fullmatch(words[-1]) and words[-1] not in _SALTS["whole"]:
            yield " ".join(words)


class DrugIndex:
    """DrugBank identifiers by name, synonym, UNII, InChIKey and ChEMBL identifier.

    A salt stands for its parent drug. repoDB's drugs keep their identifiers, even those that
    DrugBank has retired or counts as salts.
    """

    def __init__(self, table: Callable[[str], pd.DataFrame]) -> None:
        vocabulary, repodb = table("drugbank-vocabulary"), table("repodb")
        ids = list(vocabulary["DrugBank ID"])
        self._names: dict[str, str] = dict(
            zip(map(_key, vocabulary["Common name"]), ids, strict=True)
        )
        fixed = dict(zip(repodb["drug_id"], map(_key, repodb["drug_name"]), strict=True))
        self._codes: dict[str, str] = {code: code for code in [*ids, *fixed]}
        self._join_salts(vocabulary, fixed)
        for column in ("Accession Numbers", "UNII", "Standard InChI Key"):
            self._codes = self._unshared(_cells(ids, vocabulary[column])) | self._codes
        synonyms = ((drug, _key(name)) for drug, name in _cells(ids, vocabulary["Synonyms"]))
        self._names = (
            self._unshared(synonyms)
            | {key: drug for drug, key in fixed.items()}
            | {key: self._codes[drug] for key, drug in self._names.items()}
        )
        self._add_chembl(table)

    def find(self, text: str) -> str:
        """The identifier of the drug with this code or name, or "" if there is none."""
        if text in self._codes:
            return self._codes[text]
        name = text.strip().lower()
        keys = [_key(name), _key(_FDA_SUFFIX.sub("", name))]
        return next(filter(None, map(self._names.get, [*keys, *_stems(keys[1])])), "")

    def _join_salts(self, vocabulary: pd.DataFrame, fixed: dict[str, str]) -> None:
        ids = list(vocabulary["DrugBank ID"])
        retired = fixed.keys() - set(ids)
        for drug, former in _cells(ids, vocabulary["Accession Numbers"]):
            if former in retired and drug not in fixed:
                self._codes[drug] = former
        parents = self._names | {key: drug for drug, key in fixed.items()}
        for key, drug in sorted(self._names.items()):  # a parent sorts before its salts
            found = [parents[stem] for stem in (key, *_stems(key)) if stem in parents]
            if drug not in fixed and found[-1] != drug:
                self._codes[drug] = self._codes[found[-1]]

    def _unshared(self, pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
        bearers: dict[str, set[str]] = defaultdict(set)
        for drug, text in pairs:
            bearers[text].add(self._codes[drug])
        return {text: min(drugs) for text, drugs in bearers.items() if len(drugs) == 1}

    def _add_chembl(self, table: Callable[[str], pd.DataFrame]) -> None:
        """By name, and else through DrugCentral or the table of mechanisms, which cite both."""
        names, central = table("chembl-names"), table("drugcentral-identifiers")
        central = central[central["ID_TYPE"].str.startswith("ChEMBL")]
        chembl = table("mechanism-chembl-ids")
        both = chembl.merge(table("mechanism-drugbank-ids"), on="id")
        for codes, texts in (
            (names["identifier"], names["name"]),
            (central["IDENTIFIER"], central["DRUG_NAME"]),
            (both["chembl_id"], both["drugbank_id"]),
        ):
            for code, text in zip(codes.tolist(), texts.tolist(), strict=True):
                if code not in self._codes and (drug := self.find(text)):
                    self._codes[code] = drug


def _cells(drugs: Iterable[str], cells: Iterable[str]) -> Iterator[tuple[str, str]]:
    for drug, cell in zip(drugs, cells, strict=True):
        yield from ((drug, item) for item in cell.split(" | ") if item)
