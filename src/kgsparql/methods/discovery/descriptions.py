"""What the graph says of a disease or a drug: weighted sets of concepts, one for each view."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Self

import numpy as np

from kgsparql.concepts.semantic_types import CANCER
from kgsparql.graph.gathering import NARROW_PARENT, PHENOTYPE_LEVELS
from kgsparql.graph.neighbourhoods import Neighbourhoods, Role, words_of
from kgsparql.methods.discovery.opposites import imbalances
from kgsparql.methods.discovery.reading import Known, Mask, Reading
from kgsparql.methods.families import fragments
from kgsparql.methods.matrices import Floats, Matrix, capped, indicator, ordered, row_sums, scaled

ANCESTOR_LEVELS = 8
# Sets the column of a piece of a name apart from that of a concept, since no IRI holds a quote.
FRAGMENT = '"'
# The weight of a target through which a drug acts. Binding to it makes up the rest to 1.
MECHANISM = 0.7
# The weight of a causal gene that several subtypes share, where the disease's own has 1.
SHARED_CAUSE = 0.8
_PER_LEVEL = 0.75
# The weight of a synonym or a parent's name. Their shorter words are mostly codes and numbers.
_OTHER_NAME, _SHORTEST_WORD = 0.8, 4


@dataclass(frozen=True, eq=False)
class DiseaseDescription:
    """Each matrix has a row per disease, with weights from 0 to 1.

    ``genes`` holds the ``causal`` ones, and the others at a lower weight. ``sign_of`` holds the
    diseases that have this one as a symptom. ``sites`` are all other neighbours but drugs.
    ``excess`` and ``lack`` have the stems of what the disease is too much of, and too little.
    ``sizes`` has a column per disease, and says how much the graph knows of it. A user's genes are
    no part of that, since a longer list is not a better-studied disease.
    """

    lineage: Matrix
    phenotypes: Matrix
    picture: Matrix
    sign_of: Matrix
    sites: Matrix
    name: Matrix
    excess: Matrix
    lack: Matrix
    causal: Matrix
    genes: Matrix
    sizes: Floats
    is_cancer: Floats

    def genes_alone(self) -> Self:
        """As if each disease were a user's list of its genes, and nothing more."""
        has_cause = row_sums(self.causal) > 0
        genes = ordered(self.causal + scaled(self.genes, rows=1.0 * ~has_cause)).sign()
        others = ("lineage", "phenotypes", "picture", "sign_of", "sites", "name", "excess", "lack")
        nothing = dict.fromkeys(others, Matrix(genes.shape))
        zeros = {"sizes": 0 * self.sizes, "is_cancer": 0 * self.is_cancer}
        return replace(self, causal=genes, genes=genes, **zeros, **nothing)


def _other_pieces(subgraph: Neighbourhoods, disease: str) -> set[str]:
    """Those of its synonyms and its parents' names, by which "renal" comes to meet "kidney"."""
    parents = (subgraph.names.get(parent, "") for parent in subgraph.parents.get(disease, ()))
    words = words_of(" ".join([*subgraph.synonyms.get(disease, ()), *parents]))
    return {FRAGMENT + f for f in fragments(w for w in words if len(w) >= _SHORTEST_WORD)}


def read_diseases(
    subgraph: Neighbourhoods, known: Known, diseases: Sequence[str]
) -> tuple[Reading, DiseaseDescription]:
    """Describe some diseases. Each borrows from its subtypes, and from a narrow parent."""
    pieces = [{FRAGMENT + f for f in fragments(subgraph.words(disease))} for disease in diseases]
    others = [_other_pieces(subgraph, disease) for disease in diseases]
    tilts = [imbalances(subgraph, disease) for disease in diseases]
    excess, lack = (
        [{2 * FRAGMENT + stem for stem in found if found[stem] == sign} for found in tilts]
        for sign in (1, -1)
    )
    reading = Reading(subgraph, known, set(diseases).union(*pieces, *others, *excess, *lack))
    selves = reading.select(diseases)
    parents, children = reading.parents, reading.children
    subtypes = selves @ children
    subtypes = (subtypes + subtypes @ children).sign()
    narrow = scaled(selves @ parents, columns=1.0 * (row_sums(children) <= NARROW_PARENT))
    # A parent that was widened too would lend the edges of the disease's siblings.
    lenders = 0.5 * subtypes + 0.4 * narrow * (not subgraph.widened)

    def own_or_borrowed(mask: Mask, most: float) -> Matrix:
        edges = reading.edges(mask & reading.usable)
        return ordered((selves @ edges).maximum(capped(lenders @ edges, most)))

    def having(sets: list[set[str]]) -> Matrix:
        rows = np.repeat(np.arange(len(diseases)), [len(found) for found in sets])
        return indicator(rows, reading.columns(chain(*sets)), selves.shape)

    def with_ancestors(start: Matrix, levels: int) -> Matrix:
        found = level = start
        for height in range(1, levels + 1):
            level = capped(level @ parents * _PER_LEVEL, _PER_LEVEL**height)
            found = found.maximum(level)
        return ordered(found)

    is_risk = reading.has_role(Role.RISK_GENE)
    is_listed = reading.has_role(Role.LISTED_GENE)
    causal = own_or_borrowed(reading.to_gene & reading.has_role(Role.CAUSAL_GENE), SHARED_CAUSE)
    associated = own_or_borrowed(reading.to_gene & ~is_risk & ~is_listed, 0.5)
    at_risk = own_or_borrowed(reading.to_gene & is_risk, 0.5)
    genes = causal.maximum(0.4 * associated).maximum(0.2 * at_risk)
    listed = selves @ reading.edges(is_listed & reading.usable)

    is_sign = reading.has_role(Role.PHENOTYPE) & ~reading.to_drug & ~reading.to_gene
    # A predicate may run either way, so only between two diseases does its direction count.
    shows = is_sign & (reading.outgoing | ~reading.to_disease)
    phenotypes = own_or_borrowed(shows, 0.5)
    is_site = ~(is_sign | reading.to_gene | reading.to_drug | reading.has_role(Role.HIERARCHY))

    # The other parents of its subtypes say what a disease is like, too.
    below = scaled(subtypes, rows=0.5 / row_sums(subtypes).clip(min=1))
    lineage = with_ancestors(selves + below, ANCESTOR_LEVELS)
    signs = scaled(phenotypes, rows=0.5 / np.sqrt(row_sums(phenotypes).clip(min=1)))
    cancer = np.array([CANCER in subgraph.types.get(d, ()) for d in diseases], dtype=float)
    return reading, DiseaseDescription(
        lineage=lineage,
        phenotypes=phenotypes,
        picture=ordered(lineage.maximum(with_ancestors(signs, PHENOTYPE_LEVELS))),
        sign_of=ordered(selves @ reading.edges(is_sign & ~shows & reading.usable)),
        sites=own_or_borrowed(is_site & (reading.outgoing | ~reading.to_disease), 0.5),
        name=ordered(having(pieces).maximum(_OTHER_NAME * having(others))),
        excess=having(excess),
        lack=having(lack),
        causal=ordered(causal.maximum(listed)),
        genes=ordered(genes.maximum(listed)),
        sizes=np.array(
            [*map(row_sums, (causal, genes, phenotypes, lineage, subtypes)), 2 * cancer]
        ),
        is_cancer=cancer,
    )


@dataclass(frozen=True, eq=False)
class DrugDescription:
    """Each matrix has a row per drug.

    ``targets`` weighs a gene most where the drug both acts through it and is linked to it in
    another way, and least where it only binds. ``classes`` are all other neighbours but drugs,
    diseases and interactions.
    """

    classes: Matrix
    inhibits: Matrix
    activates: Matrix
    targets: Matrix
    mechanisms: Matrix
    side_effects: Matrix
    contraindications: Matrix

    @property
    def views(self) -> list[Matrix]:
        """What drugs are compared by."""
        return [self.classes, self.inhibits, self.activates, self.targets]


def read_drugs(
    subgraph: Neighbourhoods, known: Known, drugs: Sequence[str]
) -> tuple[Reading, DrugDescription]:
    """Describe some drugs."""
    reading = Reading(subgraph, known, drugs)
    selves, to_gene = reading.select(drugs), reading.to_gene & reading.usable

    def over(*roles: Role) -> Matrix:
        return ordered(selves @ reading.edges(to_gene & reading.has_role(*roles)))

    actions = Role.INHIBITS, Role.ACTIVATES, Role.TARGETS
    mechanisms = over(*actions)
    bound = selves @ reading.edges(to_gene & ~reading.has_role(*actions))
    is_class = ~(reading.to_gene | reading.to_disorder | reading.has_role(Role.INTERACTION))
    # A class may be typed as a drug, so only the reference set's drugs are surely none.
    is_no_drug = 1 - reading.select(known.drugs.tolist()).sum(axis=0)
    side_effects, contraindications = (
        ordered(selves @ reading.edges(reading.has_role(role)))
        for role in (Role.SIDE_EFFECT, Role.CONTRAINDICATION)
    )
    return reading, DrugDescription(
        classes=scaled(selves @ reading.edges(is_class & reading.usable), columns=is_no_drug),
        inhibits=over(Role.INHIBITS),
        activates=over(Role.ACTIVATES),
        targets=ordered(MECHANISM * mechanisms + (1 - MECHANISM) * bound),
        mechanisms=mechanisms,
        side_effects=side_effects,
        contraindications=contraindications,
    )
