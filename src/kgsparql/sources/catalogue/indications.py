"""The tables of drug-disease pairs that ``fetch`` writes, in the open graph's identifiers."""

import re
from collections.abc import Callable, Collection, Iterable
from functools import cache
from itertools import chain

import pandas as pd

from kgsparql.concepts.identifiers import compact
from kgsparql.concepts.vocabulary import STY
from kgsparql.sources.catalogue.joining import Joined
from kgsparql.sources.catalogue.names import by_key, is_abbreviation, name_key
from kgsparql.sources.catalogue.reading import Reader
from kgsparql.sources.catalogue.verbs import KEY
from kgsparql.sources.facts import NAME, RULE_TYPE, SYNONYM, concept

PAIR = ["drug", "drug_name", "disease", "disease_name"]
COLUMNS = [*PAIR, "status", "source", "phase", "trials", "reason"]

_NEOPLASM = STY + "T191"
_PURPOSE = re.compile(
    r"^(?:for )?(?:use in )?(?:the )?treatment (?:of|for) (?:(?:patients|individuals) with )?",
    re.IGNORECASE,
)
_ABBREVIATION = re.compile(r" \([A-Z][\w-]*\)$")


class Indications:
    """Puts other sources' pairs on the concepts of a joined graph. The rest are left out."""

    def __init__(self, reader: Reader, graph: Joined) -> None:
        self._reader, self._graph = reader, graph
        self._treated = set(map(concept, reader.table("repodb")["ind_id"].unique()))
        facts = [
            f
            for f in chain(*graph.sources.values())
            if f[1] in (NAME, SYNONYM) and f[0] in graph.diseases
        ]
        self._labels = by_key((iri, text) for iri, verb, text in facts if verb == NAME)
        self._synonyms = by_key((iri, text) for iri, _, text in facts if not is_abbreviation(text))
        self._drug, self._disease = cache(self._find_drug), cache(self._find_disease)

    def reference(self, sources: Collection[str]) -> pd.DataFrame:
        """The default reference set, from those of its sources that are named."""
        readers: dict[str, Callable[[], pd.DataFrame]] = {
            "repodb": self._repodb,
            "chembl-indications": self._chembl,
            "drugcentral-indications": self._drugcentral,
        }
        table = pd.concat(read() for name, read in readers.items() if name in sources)
        return table.reindex(columns=COLUMNS).fillna("").drop_duplicates()

    def designations(self) -> pd.DataFrame:
        """The FDA's designations for treating a disease, where both names match exactly."""
        table = self._reader.table("designations")
        table = table[table["Orphan Designation"].str.contains(_PURPOSE)]
        texts = (_PURPOSE.sub("", text).strip(" .") for text in table["Orphan Designation"])
        pairs = self._pairs(
            table["Generic Name"],
            (("", _ABBREVIATION.sub("", text)) for text in texts),
            year=pd.to_datetime(table["Date Designated"], format="%m/%d/%y").dt.year,
            designation=table["Orphan Designation Status"],
        )
        return pairs.sort_values(["disease", "drug", "year"]).drop_duplicates(["drug", "disease"])

    def untreated(self, designations: pd.DataFrame) -> pd.DataFrame:
        """The benchmark: designations of repoDB's drugs that it lacks, cancers aside."""
        repodb = self._repodb()
        known = pd.MultiIndex.from_frame(repodb[["drug", "disease"]])
        added = self._graph.added
        cancers = {compact(iri) for iri, *kind in added if kind == [RULE_TYPE, _NEOPLASM]}
        return designations[
            designations["drug"].isin(repodb["drug"])
            & ~designations["disease"].isin(cancers)
            & ~pd.MultiIndex.from_frame(designations[["drug", "disease"]]).isin(known)
        ]

    def _repodb(self) -> pd.DataFrame:
        table = self._reader.table("repodb").replace("NA", "")
        return table.rename(
            columns={"ind_name": "disease_name", "NCT": "trials", "DetailedStatus": "reason"}
        ).assign(
            drug="DRUGBANK:" + table["drug_id"],
            disease="UMLS:" + table["ind_id"],
            phase=table["phase"].str.replace("Phase ", ""),
            source="repoDB",
        )

    def _chembl(self) -> pd.DataFrame:
        table = self._reader.table("chembl-indications")
        phase = table["max_phase_for_ind"].str[0]
        return self._pairs(
            table["molecule_chembl_id"],
            zip(table["efo_id"], table["efo_term"], strict=True),
            status=phase.map(lambda number: "Approved" if number == "4" else "Trial"),
            phase=phase,
        ).assign(source="ChEMBL")

    def _drugcentral(self) -> pd.DataFrame:
        files = ("drugcentral-indications", "drugcentral-new-indications")
        table = pd.concat(map(self._reader.table, files))
        diseases = zip(table["umls_cui"], table["disease_name"], strict=True)
        pairs = self._pairs(table["drug_name"], diseases)
        # repoDB's approvals are DrugCentral's of 2016, so a repeat is no second witness.
        repodb = self._repodb().query("status == 'Approved'")
        earlier = pd.MultiIndex.from_frame(repodb[["drug", "disease"]])
        later = pairs[~pd.MultiIndex.from_frame(pairs[["drug", "disease"]]).isin(earlier)]
        return later.assign(status="Approved", source="DrugCentral")

    def _pairs(
        self, drugs: Iterable[str], diseases: Iterable[tuple[str, str]], **columns: Iterable[object]
    ) -> pd.DataFrame:
        labels, curie = self._graph.labels, cache(compact)
        ends = zip(map(self._drug, drugs), (self._disease(*d) for d in diseases), strict=True)
        rows = [
            (curie(drug), labels[drug], curie(disease), labels[disease], *cells)
            for (drug, disease), *cells in zip(ends, *columns.values(), strict=True)
            if drug in labels and disease
        ]
        return pd.DataFrame(rows, columns=[*PAIR, *columns])

    def _find_drug(self, text: str) -> str:
        code = self._reader.drugs.find(text)
        return code and concept(code)

    def _find_disease(self, code: str, name: str) -> str:
        term = code.replace("Orphanet:", KEY + "ORPHA:")
        homes = self._graph.twins.homes(concept(term) if term == code else term) if code else []
        if homes and homes[0] in self._graph.diseases:
            return homes[0]
        # EFO drops the apostrophe, as in "Burkitts lymphoma".
        for key in (name_key(name), name_key(re.sub(r"(?<=[A-Za-z]{5})s(?= lymphoma)", "", name))):
            if namesakes := self._labels.get(key):
                return next((iri for iri in namesakes if iri in self._treated), namesakes[0])
            if len(bearers := self._synonyms.get(key, [])) == 1:
                return bearers[0]
        return ""
