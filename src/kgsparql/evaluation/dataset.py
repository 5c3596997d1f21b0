"""The pairs to evaluate on, from a graph or a feature table, with what is known about them."""

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from kgsparql import tables
from kgsparql.concepts.mention import Mention
from kgsparql.concepts.semantic_types import CANCER, all_groups, spelling_key
from kgsparql.errors import InputError, UsageError
from kgsparql.evaluation import leaks, outside
from kgsparql.evaluation.design import Design
from kgsparql.graph.knowledge_graph import KnowledgeGraph
from kgsparql.graph.needs import Ends, Needs
from kgsparql.graph.neighbourhoods import Neighbourhoods
from kgsparql.methods.counts import pair_counts
from kgsparql.methods.scorer import Scorer
from kgsparql.ranking.reference_set import find_reference, gather_pairs, pairs_in

_ENDS = ["drug", "disease"]


@dataclass(frozen=True, eq=False)
class Dataset:
    """Pairs in a fixed order, so that the order of a file never changes a figure.

    ``pairs`` has ``drug``, ``disease``, ``approved``, ``status``, ``connected``, ``in_test_set``,
    and ``fold``, ``cancer`` and ``family`` where known. ``features`` has the paper's features, row
    for row. ``degrees`` has a series for each end. ``shown`` maps IRIs to identifiers.
    ``pool`` holds the drugs to rank for a disease, and is empty without a graph.
    """

    pairs: pd.DataFrame
    features: pd.DataFrame
    degrees: Mapping[str, "pd.Series[float]"]
    notes: list[str]
    name: str
    subgraph: Neighbourhoods | None = None
    shown: Mapping[str, str] = field(default_factory=dict)
    pool: Sequence[str] = ()

    def checksum(self) -> str:
        """Equal for equal pairs, features and edges."""
        rows = [int(pd.util.hash_pandas_object(part).sum()) for part in (self.pairs, self.features)]
        facts = rows, list(self.features), self.subgraph and self.subgraph.checksum()
        return hashlib.sha256(repr(facts).encode()).hexdigest()

    def summary(self) -> pd.DataFrame:
        """The paper's Table 1, without any test set."""
        pairs = self.pairs.assign(direct=self.features["direct"].to_numpy())
        pairs = pairs[~pairs["in_test_set"]]

        def count(rows: pd.DataFrame) -> dict[str, int]:
            counts = {"drugs": rows["drug"].nunique(), "diseases": rows["disease"].nunique()}
            if "cancer" in rows:
                counts["non-cancers"] = rows["disease"][~rows["cancer"]].nunique()
                counts["cancers"] = rows["disease"][rows["cancer"]].nunique()
            return {**counts, "pairs": len(rows), "direct paths": int(rows["direct"].sum())}

        parts = {**_by_outcome(pairs), "all": pairs}
        return pd.DataFrame({name: count(rows) for name, rows in parts.items()})


def from_graph(
    graph: KnowledgeGraph, reference: tables.Source | None, design: Design, method: type[Scorer]
) -> Dataset:
    """Fetch all that every fold needs, once."""
    known = find_reference(graph, reference, stops=design.stops).select(method.statuses)
    data = pairs_in(graph, known)
    notes = [_origin(known.name, data.pairs, data.dropped)]
    pairs = _training(data.pairs, known.name, design)
    pool = set(pairs["drug"])
    if design.test is not None:
        other = outside.read_test_set(design.test, design)
        test = pairs_in(graph, other)
        held_out = set() if design.hold_out == "pairs" else set(test.pairs["disease"])
        if design.hold_out in (None, "relatives"):
            held_out = outside.related(graph, held_out, set(pairs["disease"]))
        pairs = _with_test_set(pairs, test.pairs, held_out, other.name, test.dropped, notes)
    pool = pool.union(pairs["drug"]) if design.candidates is None else _pool(graph, design, notes)
    pairs = pairs.sort_values(_ENDS, ignore_index=True)
    # The summary and the cancer subsets read types, whatever the method does.
    needs = replace(method.needs, types=True)
    subgraph = gather_pairs(graph, pairs, needs, known.name)
    if others := pool - set(pairs["drug"]):
        subgraph = graph.gather(Ends(others), needs).joined(subgraph)
    subgraph = leaks.without_answers(subgraph, pairs, notes)

    diseases = pairs["disease"].unique().tolist()
    if any(disease in subgraph.types for disease in diseases):
        pairs["cancer"] = [
            CANCER in subgraph.types.get(disease, ()) for disease in pairs["disease"]
        ]
    _mark_listed(pairs, design, lambda listed: graph.resolve(listed).found.values(), notes)
    if "family" in design.splits:
        from kgsparql.methods import families

        above = graph.gather(Ends(diseases=diseases), Needs(ancestors=families.DEPTH))
        _mark_families(pairs, families.families(diseases, above), notes)

    concepts = {"drug": sorted(pool.union(pairs["drug"])), "disease": diseases}
    degrees = {e: pd.Series(subgraph.adjacency(c).sum(axis=1), c) for e, c in concepts.items()}
    values = pair_counts(subgraph, pairs["drug"].tolist(), pairs["disease"].tolist())
    pairs["connected"] = values.any(axis=1)
    shown = graph.identifiers([*concepts["drug"], *diseases])
    features = _indexed(values, pairs)
    return Dataset(pairs, features, degrees, notes, known.name, subgraph, shown, sorted(pool))


def _pool(graph: KnowledgeGraph, design: Design, notes: list[str]) -> set[str]:
    assert design.candidates is not None
    mentions = tables.read_list(design.candidates, kind="drug")
    found = graph.resolve(mentions, "drug").found
    if not found:
        raise InputError("The graph has none of the candidates. Try `kgsparql search` on one.")
    if lost := len(mentions) - len(found):
        notes.append(f"The graph lacks {lost:,} of the {len(mentions):,} candidates.")
    return set(found.values())


def from_table(features: tables.Source, design: Design) -> Dataset:
    """Read a feature table, and a second one as the test set."""
    if "family" in design.splits or design.hold_out == "relatives":
        raise UsageError("A feature table has no hierarchy. To hold out relatives, give a graph.")
    if "indication" in design.splits or design.candidates is not None:
        raise UsageError("A feature table has no other pairs to rank. Give a graph.")
    table = tables.read_features(features)
    notes = [_origin(table.name, _with_status(table.pairs), table.dropped)]
    names = table.values.columns
    pairs = _training(_with_status(table.pairs), table.name, design).join(table.values)
    if design.test is not None:
        other = tables.read_features(design.test)
        test = _with_status(other.pairs).join(other.values.reindex(columns=names, fill_value=0))
        held_out = set(test["disease"]) if design.hold_out == "diseases" else set()
        pairs = _with_test_set(pairs, test, held_out, other.name, other.dropped, notes)
    pairs = pairs.sort_values(_ENDS, ignore_index=True)
    values, pairs = pairs[names], pairs.drop(columns=names).assign(connected=True)
    _mark_listed(pairs, design, lambda listed: (mention.text for mention in listed), notes)

    groups = names.intersection(list(all_groups()))
    intermediates = values[groups if len(groups) else names].sum(axis=1)
    degrees = {end: intermediates.groupby(pairs[end]).max() for end in _ENDS}
    notes.append("A feature table has no degrees: a concept's most intermediates stand in.")
    return Dataset(pairs, _indexed(values, pairs), degrees, notes, table.name)


def _with_status(pairs: pd.DataFrame) -> pd.DataFrame:
    return pairs.assign(status=pairs["approved"].map({True: "Approved", False: "Terminated"}))


def _training(pairs: pd.DataFrame, name: str, design: Design) -> pd.DataFrame:
    """The pairs without the file's other columns, which might be named like ours."""
    kept = pairs[[*_ENDS, "approved", "status"]].assign(in_test_set=False)
    if design.fold_column is None:
        return kept
    for column in pairs.columns:
        if column.casefold() == design.fold_column.casefold():
            return kept.assign(fold=pairs[column].astype(str))
    raise InputError(
        f"{name} has no column {design.fold_column!r} of folds. Add one headed 'fold', or leave "
        "out `fold_column=`."
    )


def _indexed(values: pd.DataFrame, pairs: pd.DataFrame) -> pd.DataFrame:
    return values[sorted(values.columns, key=spelling_key)].set_axis(
        pd.MultiIndex.from_frame(pairs[_ENDS])
    )


def _by_outcome(pairs: pd.DataFrame) -> dict[str, pd.DataFrame]:
    terminated = pairs["status"] == "Terminated"
    parts = {"approved": pairs[pairs["approved"]], "terminated": pairs[terminated]}
    others = pairs[~pairs["approved"] & ~terminated]
    return parts | {"other": others} if len(others) else parts


def _origin(name: str, pairs: pd.DataFrame, dropped: Mapping[str, int]) -> str:
    losses = "; ".join(f"{count:,} {reason}" for reason, count in dropped.items() if count)
    sizes = [f"{len(rows):,} {kind}" for kind, rows in _by_outcome(pairs).items() if len(rows)]
    counts = " and ".join(filter(None, [", ".join(sizes[:-1]), *sizes[-1:]])) or "no"
    if len(sizes) == 1:
        counts = counts.removesuffix(" other")
    return f"{name} gave {counts} pairs." + (f" Rows dropped: {losses}." if losses else "")


def _with_test_set(
    pairs: pd.DataFrame,
    test: pd.DataFrame,
    held_out: set[str],
    name: str,
    dropped: Mapping[str, int],
    notes: list[str],
) -> pd.DataFrame:
    both, steps = outside.with_test_set(pairs, test, held_out, name, notes)
    notes.append(_origin(f"The test set {name}", both[both["in_test_set"]], {**dropped, **steps}))
    return both


def _mark_listed(
    pairs: pd.DataFrame,
    design: Design,
    find: Callable[[list[Mention]], Iterable[str]],
    notes: list[str],
) -> None:
    for kind, source in (("cancers", design.cancers), ("non-cancers", design.non_cancers)):
        if source is None:
            continue
        mentions = tables.read_list(source, kind="disease")
        listed = pairs["disease"].isin(set(find(mentions)))
        if not listed.any():
            raise InputError(
                f"The list of {kind} names no disease of the pairs. Give identifiers as the pairs "
                f"have them, such as {pairs['disease'].iloc[0]}."
            )
        pairs["cancer"] = listed if kind == "cancers" else ~listed
        found = pairs["disease"][listed].nunique()
        notes.append(f"The {len(mentions):,} listed {kind} match {found:,} diseases of the pairs.")


def _mark_families(pairs: pd.DataFrame, family: Mapping[str, str], notes: list[str]) -> None:
    sizes = pd.Series(family).value_counts()
    if sizes.max() == 1:
        raise InputError(
            "The graph joins none of these diseases into a family, by hierarchy or by name. Use "
            "`splits=disease`, or run `kgsparql inspect` to see whether the profile fits."
        )
    pairs["family"] = pairs["disease"].map(family)
    notes.append(
        f"The {len(family):,} diseases form {len(sizes):,} families. The largest has "
        f"{sizes.max():,}, and {(sizes == 1).sum():,} diseases stand alone."
    )
