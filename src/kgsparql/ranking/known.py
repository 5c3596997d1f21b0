"""What is already known of a pair: its outcome in the reference set, and the record behind that."""

import json
from collections.abc import Collection
from dataclasses import replace
from functools import cached_property

from kgsparql import tables
from kgsparql.files import FileCache, data_home, sha256
from kgsparql.graph.knowledge_graph import KnowledgeGraph
from kgsparql.methods.model import Model
from kgsparql.methods.scorer import Precedent
from kgsparql.ranking.pairs import Located, look_up
from kgsparql.ranking.reference_set import weightiest
from kgsparql.sources.opening import default_reference

APPROVED = "Approved"
STATED_TREATMENT = "Treatment in the graph"
DESIGNATED = "Orphan designation"
_DESIGNATIONS = FileCache("designations", ".json", keep=8)

# The status of drugs by disease, both as IRIs.
Statuses = dict[str, dict[str, str]]


def designations(graph: KnowledgeGraph, model: Model) -> list[tuple[str, str]]:
    """The drug and disease of each orphan designation that ``fetch`` saved, as IRIs.

    They go with the fetched reference set. A user's own is the only source of what is known.
    """
    file, reference = data_home() / "designations.csv", default_reference(graph)
    if graph.reference or not (reference and file.is_file()):
        return []
    if sha256(reference) != model.training.reference_sha256:
        return []
    key = f"{graph.version} {sha256(file)}"
    kept = _DESIGNATIONS.get(key, lambda cached: json.loads(cached.read_text()))
    if kept is None or not graph.version:
        pairs = tables.read_pairs(file)
        iris = look_up(graph, pairs).iris(pairs)
        kept = iris[iris.ne("").all(axis=1)].to_numpy().tolist()
        _DESIGNATIONS.put(key, lambda cached: cached.write_text(json.dumps(kept)))
    return [(drug, disease) for drug, disease in kept]


class Known:
    """A model's outcomes in the terms of a graph, and the pairs with an orphan designation."""

    def __init__(
        self, model: Model, located: Located, designated: Collection[tuple[str, str]] = ()
    ) -> None:
        self.located = located
        iris = located.iris(model.outcomes)
        rows = model.outcomes.assign(**iris)
        self.approved_drugs = frozenset(rows["drug"][rows["status"] == APPROVED])
        self.only_in_trials = set(rows["drug"]) - set(rows["drug"][rows["status"] != "Trial"])
        self._rows = weightiest(rows[iris.ne("").all(axis=1)])
        self._statuses = Statuses()
        for drug, disease in designated:
            self._statuses.setdefault(disease, {})[drug] = DESIGNATED
        # A graph's treatment edges are no approvals, even where training took them for such.
        if model.training.from_graph_edges:
            self.approved_drugs = frozenset()
            self._rows = self._rows.replace({"status": {APPROVED: STATED_TREATMENT}})
        columns = (self._rows[name].tolist() for name in ("drug", "disease", "status"))
        for drug, disease, status in zip(*columns, strict=True):
            self._statuses.setdefault(disease, {})[drug] = status

    def statuses(self, diseases: Collection[str]) -> Statuses:
        """What is known for each of these diseases."""
        return {iri: self._statuses[iri] for iri in diseases if iri in self._statuses}

    @cached_property
    def _records(self) -> dict[tuple[str, str], list[str]]:
        names = ["drug", "disease", "status", "source", "phase", "trials", "reason"]
        rows = self._rows.reindex(columns=names, fill_value="").to_numpy().tolist()
        return {(drug, disease): record for drug, disease, *record in rows}

    def cite(self, precedent: Precedent) -> Precedent:
        """The precedent with the reference set's record of it."""
        record = self._records.get((precedent.drug, precedent.disease))
        if record is None:
            return precedent
        status, source, phase, trials, reason = record
        # With only some stops counted, a method may have learnt from a lesser row of the pair.
        if precedent.status not in ("", status) and status != STATED_TREATMENT:
            return precedent
        return replace(
            precedent,
            status=status,
            source=source.replace("|", ", "),
            phase=phase,
            trials=tuple(filter(None, trials.split("|"))),
            reason=reason.replace("|", "; "),
        )
