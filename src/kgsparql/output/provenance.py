"""How a ranking came about, in PROV-O, ML-Schema and VoID."""

from collections.abc import Iterator
from datetime import datetime

import pyoxigraph as ox

from kgsparql.concepts.identifiers import is_iri
from kgsparql.methods.model import Model
from kgsparql.output import assessments
from kgsparql.output.tables import records
from kgsparql.output.terms import describe, digest, node
from kgsparql.ranking.results import Ranking, Run


def _software(iri: ox.NamedNode, version: str) -> Iterator[ox.Triple]:
    facts = {"dct:title": "kgsparql", "dct:hasVersion": version}
    return describe(iri, "prov:SoftwareAgent mls:Software", facts)


def _graph(iri: ox.NamedNode, run: Run) -> Iterator[ox.Triple]:
    # Each source gets a node of ours, so that a reloaded export redescribes none of them.
    parts = {node(f"{iri.value}-{digest(source.iri)}"): source for source in run.sources}
    remote = run.graph.startswith(("http://", "https://")) and is_iri(run.graph)
    facts: dict[str, object] = {
        "kgs:address": run.graph,
        "void:sparqlEndpoint": node(run.graph) if remote else None,
        "kgs:profile": run.profile,
        "kgs:fetched": run.fetched,
        "void:subset": list(parts),
    }
    yield from describe(iri, "void:Dataset prov:Entity", facts)
    for part, source in parts.items():
        licence = node(source.licence if is_iri(source.licence) else f"{part.value}-licence")
        facts = {
            "prov:specializationOf": node(source.iri),
            "dct:title": source.name,
            "void:triples": source.triples,
            "dct:license": licence if source.licence else None,
            "dct:date": source.released,
            "dct:bibliographicCitation": source.citation,
            "dct:source": [node(origin) for origin in source.origins],
            "kgs:checksum": list(source.checksums),
            "kgs:source": [node(graph) for graph in source.graphs],
        }
        yield from describe(part, "void:Dataset prov:Entity", facts)
        if source.licence and not is_iri(source.licence):
            yield from describe(licence, "dct:LicenseDocument", {"dct:title": source.licence})


def _evaluations(iri: ox.NamedNode, model: Model, base: str) -> Iterator[ox.Triple]:
    rows = [] if model.evaluation is None else records(model.evaluation)
    for row in rows:
        result = node(f"{iri.value}/evaluation-{digest(*row.values())}")
        measure = node(f"{base}measure/{digest(row['metric'])}")
        facts = {
            "mls:specifiedBy": measure,
            "mls:hasValue": row["mean"],
            "kgs:standardDeviation": row["sd"],
            "kgs:split": row["split"],
            "kgs:evaluated": row["model"],
        }
        yield from describe(iri, "", {"mls:hasOutput": result})
        yield from describe(result, "mls:ModelEvaluation", facts)
        yield from describe(measure, "mls:EvaluationMeasure", {"dct:title": row["metric"]})


def _model(iri: ox.NamedNode, model: Model, base: str) -> Iterator[ox.Triple]:
    trained = model.training
    training, method, reference, seed, setting = (
        node(f"{iri.value}/{name}")
        for name in ("training", "method", "reference", "seed", "seed-setting")
    )
    facts: dict[str, object] = {
        "kgs:method": model.scorer.method,
        "kgs:checksum": model.checksum,
        "prov:wasGeneratedBy": training,
    }
    yield from describe(iri, "mls:Model prov:Entity", facts)
    facts = {
        "mls:executes": method,
        "mls:hasInput": [reference, setting],
        "mls:hasOutput": iri,
        "prov:used": reference,
        "kgs:address": trained.graph,
        "kgs:profile": trained.profile,
        "prov:endedAtTime": datetime.fromisoformat(trained.time),
    }
    yield from describe(training, "mls:Run prov:Activity", facts)
    yield from _evaluations(training, model, base)
    facts = {
        "dct:title": model.scorer.method,
        "dct:hasVersion": trained.software,
        "kgs:classifier": trained.classifier,
        "mls:hasHyperParameter": seed,
    }
    yield from describe(method, "mls:Implementation", facts)
    yield from describe(seed, "mls:HyperParameter", {"dct:title": "seed"})
    facts = {"mls:specifiedBy": seed, "mls:hasValue": trained.seed}
    yield from describe(setting, "mls:HyperParameterSetting", facts)
    facts = {
        "dct:title": trained.reference,
        "kgs:checksum": trained.reference_sha256,
        "kgs:approvedPairs": trained.approved,
        "kgs:terminatedPairs": trained.terminated,
        "kgs:trialPairs": trained.trials or None,
    }
    yield from describe(reference, "mls:Dataset prov:Entity", facts)


def provenance(ranking: Ranking, iri: ox.NamedNode, base: str) -> Iterator[ox.Triple]:
    """The run and its inputs. The last triple, its end time, marks the run as complete."""
    run = ranking.run
    software = node(f"{base}software/{digest(run.software)}")
    model = node(f"{base}model/{digest(ranking.model.checksum)}")
    graph = node(f"{iri.value}/graph")
    queries = {name: node(f"{base}query/{digest(name, run.queries[name])}") for name in run.queries}
    yield from _software(software, run.software)
    yield from _model(model, ranking.model, base)
    yield from _graph(graph, run)
    for name, query in queries.items():
        facts: dict[str, object] = {"dct:title": name, "kgs:checksum": run.queries[name]}
        yield from describe(query, "kgs:Query prov:Entity", facts)
    yield from assessments.gene_lists(ranking, iri)
    yield from assessments.left_out(ranking, iri)
    facts = {
        "kgs:note": list(ranking.notes),
        "prov:wasAssociatedWith": software,
        "prov:used": [model, graph, *queries.values()],
        "kgs:command": run.command,
        "prov:startedAtTime": run.started,
        "prov:endedAtTime": run.ended,
    }
    yield from describe(iri, "prov:Activity", facts)
