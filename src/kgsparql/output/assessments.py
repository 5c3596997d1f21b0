"""What an RDF export says of a whole list: its confidence, its genes, and what it leaves out."""

from collections.abc import Iterator

import pyoxigraph as ox

from kgsparql.output import sentences, wording
from kgsparql.output.terms import describe, digest, node
from kgsparql.ranking.results import Ranking

_GENES = {"kgs:geneUp": 1, "kgs:geneDown": -1, "kgs:gene": 0}


def assessment_node(run: ox.NamedNode, disease: str) -> ox.NamedNode:
    """The name of a run's assessment of one disease."""
    return node(f"{run.value}/confidence-{digest(disease)}")


def confidence(ranking: Ranking, run: ox.NamedNode, disease: str) -> Iterator[ox.Triple]:
    """How far to trust the list of the disease with this identifier, and why."""
    iri, found = assessment_node(run, disease), ranking.confidence[disease]
    own = [node(f"{iri.value}-drug-{n + 1}") for n in range(len(found.own_drugs))]
    facts: dict[str, object] = {
        "kgs:disease": node(ranking.iris[disease]),
        "kgs:diseaseName": wording.name(ranking, ranking.iris[disease]),
        "kgs:confidence": found.level,
        "kgs:summary": sentences.HEADLINES[found.level],
        "kgs:reason": found.reason,
        "kgs:evidenceFound": list(found.found),
        "kgs:evidenceMissing": list(found.missing),
        "kgs:hitRate": found.hit_rate,
        "kgs:hitRateTop": found.among or None,
        "kgs:measuredOn": found.measured_on,
        "kgs:advice": found.advice,
        "kgs:ownDrug": own,
        "prov:wasGeneratedBy": run,
    }
    yield from describe(iri, "kgs:Assessment", facts)
    for name, (drug, status, rank) in zip(own, found.own_drugs, strict=True):
        facts = {
            "kgs:drug": node(drug),
            "kgs:drugName": wording.name(ranking, drug),
            "kgs:status": status,
            "kgs:place": int(rank),
        }
        yield from describe(name, "", facts)


def gene_lists(ranking: Ranking, run: ox.NamedNode) -> Iterator[ox.Triple]:
    """Each gene list that the run used, with its checksum."""
    for disease, genes in ranking.signatures.items():
        iri = node(f"{run.value}/genes-{digest(disease)}")
        facts: dict[str, object] = {
            "dct:title": genes.name,
            "kgs:checksum": genes.checksum,
            "prov:specializationOf": node(genes.iri),
            "kgs:disease": node(ranking.iris.get(disease, genes.iri)),
            "kgs:unmappedGene": [text for text, _ in genes.unmapped],
            "kgs:note": list(genes.notes),
        }
        for name, sign in _GENES.items():
            facts[name] = [node(gene.iri) for gene in genes.genes if gene.direction == sign]
        if chance := genes.comparison:
            facts["kgs:randomLists"] = chance.lists
            facts["kgs:randomListsAsGood"] = chance.as_good
            facts["kgs:betterThanChance"] = bool(chance.is_better)
        yield from describe(run, "", {"prov:used": iri})
        yield from describe(iri, "kgs:GeneList prov:Entity", facts)


def left_out(ranking: Ranking, run: ox.NamedNode) -> Iterator[ox.Triple]:
    """How many rows the options removed from each list, by reason."""
    head = "kgs:drug" if ranking.by_drug else "kgs:disease"
    for key, tally in ranking.tallies.items():
        for reason, count in tally.removed.items():
            iri = node(f"{run.value}/left-out-{digest(key, reason)}")
            subject = node(ranking.iris[key]) if key in ranking.iris else None
            yield from describe(run, "", {"kgs:leftOut": iri})
            yield from describe(iri, "", {head: subject, "kgs:reason": reason, "kgs:rows": count})
