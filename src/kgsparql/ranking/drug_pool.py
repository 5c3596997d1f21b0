"""The candidates, with all the work on them that is the same for any disease."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from kgsparql.concepts.identifiers import compact
from kgsparql.concepts.mention import Mention
from kgsparql.errors import InputError
from kgsparql.graph import drug_facts
from kgsparql.graph.knowledge_graph import KnowledgeGraph
from kgsparql.graph.needs import Ends
from kgsparql.graph.neighbourhoods import Neighbourhoods, Role
from kgsparql.methods.learner import reads_features
from kgsparql.methods.scorer import Scorer
from kgsparql.ranking import evidence, named, unmapped
from kgsparql.ranking.candidates import Candidate, from_iris, to_candidates
from kgsparql.ranking.connections import Connections
from kgsparql.ranking.known import Known
from kgsparql.ranking.results import Concept, Drug, Target
from kgsparql.ranking.unmapped import Row

_ACTIONS = (Role.INHIBITS, Role.ACTIVATES, Role.TARGETS)


@dataclass(frozen=True)
class Candidates:
    """The drugs to rank, and those of their names that the graph lacks."""

    drugs: tuple[Candidate, ...]
    unmapped: tuple[Row, ...] = ()

    def with_also(self, others: Sequence[Candidate]) -> "Candidates":
        """The same, and any of these that they lack."""
        have = {drug.iri for drug in self.drugs}
        return replace(self, drugs=(*self.drugs, *(d for d in others if d.iri not in have)))

    def checked(self) -> "Candidates":
        """The same, unless the graph has none of them."""
        if not any(drug.iri for drug in self.drugs):
            first = "".join(f" ({d.identifier} is {d.note})" for d in self.drugs[:1])
            raise InputError(
                f"The graph has none of the {len(self.drugs):,} candidates{first}. List drugs of "
                "this graph with `candidates=`, or run `kgsparql inspect` to see its identifiers "
                "and the profile that fits it."
            )
        return self


def listed_candidates(graph: KnowledgeGraph, mentions: Sequence[Mention]) -> Candidates:
    """The drugs of a user's list."""
    resolution = named.resolve_as(graph, mentions, "drug")
    missing = unmapped.rows("candidate", mentions, resolution)
    return Candidates(tuple(to_candidates(graph, mentions, resolution)), tuple(missing)).checked()


def default_candidates(graph: KnowledgeGraph, known: Known, *, investigational: bool) -> Candidates:
    """The reference set's drugs and the graph's approved ones.

    Where the graph has a drug list, a drug that neither it nor the reference set calls approved is
    left out if it is listed as investigational, or is known only from trials without an outcome.
    """
    resolution = named.only_fitting(graph, known.located.resolutions["drug"], "drug")
    approved = drug_facts.listed_drugs(graph)
    listed = drug_facts.listed_drugs(graph, investigational=True)
    unapproved = (listed | known.only_in_trials) - approved if approved else listed
    barred = set() if investigational else unapproved - known.approved_drugs
    mentions = [m for m in known.located.mentions["drug"] if resolution.found.get(m) not in barred]
    others = listed - barred - set(resolution.found.values())
    # How the reference set spells a drug is no news to a user who never named it.
    tried = to_candidates(graph, mentions, resolution, remarks=False)
    drugs = (*tried, *from_iris(graph, sorted(others)))
    return Candidates(drugs, tuple(unmapped.rows("candidate", mentions, resolution)))


class DrugPool:
    """Candidates whose edges are gathered and handed to the method. Safe across threads."""

    def __init__(
        self,
        graph: KnowledgeGraph,
        scorer: Scorer,
        candidates: Sequence[Candidate],
        known: Known,
        blocked: frozenset[str],
    ) -> None:
        self.candidates = candidates
        iris = [drug.iri for drug in candidates if drug.iri]
        subgraph = graph.gather(Ends(drugs=iris, blocked=blocked), scorer.needs)
        self.drugs = _describe_drugs(graph, subgraph, candidates, known)
        self.scorer = scorer.prepare(subgraph, iris)
        self.connections = Connections(subgraph, iris)
        self.degrees = degrees(subgraph, iris)
        self.concepts: Mapping[str, Concept] = evidence.describe(graph, candidates, self.degrees)
        # A method that counts types can't see these, which its user should know.
        is_blind = reads_features(type(scorer))
        self.untyped = {
            n for n in subgraph.neighbours if is_blind and n not in subgraph.types
        } - blocked
        self.subgraph = subgraph

    def with_synonyms(self, graph: KnowledgeGraph) -> dict[str, Drug]:
        """The drugs with their other names."""
        synonyms = graph.synonyms(self.drugs)
        return {i: replace(d, synonyms=tuple(synonyms.get(i, ()))) for i, d in self.drugs.items()}


def degrees(subgraph: Neighbourhoods, ends: Sequence[str]) -> dict[str, int]:
    """How many neighbours each end has, and how many of the ends each neighbour has."""
    adjacency = subgraph.adjacency(ends)
    neighbours = subgraph.neighbours.tolist()
    found = dict(zip(neighbours, np.ravel(adjacency.sum(axis=0)).tolist(), strict=True))
    return found | dict(zip(ends, np.ravel(adjacency.sum(axis=1)).tolist(), strict=True))


def _targets(graph: KnowledgeGraph, subgraph: Neighbourhoods) -> dict[str, tuple[Target, ...]]:
    """Each drug's targets. The main one has a known action, is tied to the drug by the most
    sources and, of several such, is shared by the most drugs."""
    edges = subgraph.edges.loc[subgraph.has_role(*_ACTIONS), ["concept", "predicate", "neighbour"]]
    stated: dict[tuple[str, str], list[Role]] = {}
    for drug, predicate, gene in edges.to_numpy().tolist():
        stated.setdefault((drug, gene), []).append(subgraph.roles[predicate])
    names = graph.names({gene for _, gene in stated})
    ties = subgraph.edges[subgraph.edges["neighbour"].isin(edges["neighbour"].unique().tolist())]
    sources = ties.groupby(["concept", "neighbour"], observed=True)["source"].nunique().to_dict()
    found: dict[str, dict[Target, int]] = {}
    for (drug, gene), roles in stated.items():
        # Sources that disagree on the direction leave it unknown.
        signed = set(roles) - {Role.TARGETS}
        action = signed.pop() if len(signed) == 1 else Role.TARGETS
        target = Target(gene, names.get(gene) or compact(gene), action.value)
        found.setdefault(drug, {})[target] = sources[drug, gene] * (action is not Role.TARGETS)
    shared = Counter(target for support in found.values() for target in support)
    return {
        drug: tuple(sorted(support, key=lambda t: (-support[t], -shared[t], t.name, t.iri)))
        for drug, support in found.items()
    }


def _describe_drugs(
    graph: KnowledgeGraph, subgraph: Neighbourhoods, candidates: Sequence[Candidate], known: Known
) -> dict[str, Drug]:
    targets = _targets(graph, subgraph)
    listed = [drug for drug in candidates if drug.iri]
    facts = drug_facts.drug_facts(graph, [drug.iri for drug in listed]).to_dict("index")
    described = {}
    for drug in listed:
        fact = facts[drug.iri]
        approval = drug_facts.APPROVED if drug.iri in known.approved_drugs else fact["approval"]
        year = re.fullmatch(r"(before )?(\d{4})", fact["first_approval"])
        described[drug.iri] = Drug(
            drug.iri,
            drug.identifier,
            drug.name,
            targets=targets.get(drug.iri, ()),
            approved=approval == drug_facts.APPROVED if approval else None,
            first_approval=int(year[2]) if year and not year[1] else None,
            approved_before=int(year[2]) if year and year[1] else None,
            routes=fact["routes"],
            atc=fact["atc"],
            withdrawn="; ".join(fact["withdrawn"]),
        )
    return described
