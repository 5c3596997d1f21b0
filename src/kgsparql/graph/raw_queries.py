"""A user's own query. SPARQL can't be joined across members, so each answers by itself."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, cast

import pyoxigraph as ox

from kgsparql.concepts.identifiers import is_iri
from kgsparql.concepts.mention import Mention
from kgsparql.errors import UsageError
from kgsparql.files import StrPath
from kgsparql.graph import isolated, lookup, resolution, store_worker
from kgsparql.graph.backend import Results
from kgsparql.graph.member import Member
from kgsparql.graph.queries import Value
from kgsparql.progress import log

if TYPE_CHECKING:
    from kgsparql.graph.knowledge_graph import KnowledgeGraph
    from kgsparql.graph.store import MemoryStore

_JSON = ox.QueryResultsFormat.JSON


def run(graph: "KnowledgeGraph", name: StrPath, values: Mapping[str, Value]) -> Results:
    """The answer of the only member, or else those of all, one after another."""
    members = graph.runner.members
    texts = {member: bind(graph, [member], name, values) for member in members}
    if len(members) == 1:
        return members[0].backend.query(texts[members[0]])
    log.info("Each member answers by itself, so no pattern matches across two of them.")
    answers = graph.runner.each(lambda member: _plain(member, texts[member]))
    if "triples" in answers[0]:
        store = ox.Store()
        for answer in answers:
            store.load(answer["triples"], ox.RdfFormat.N_TRIPLES)
        return store.query(graph.profile.queries["everything"].bind())
    if "boolean" in answers[0]:
        whole = {"head": {}, "boolean": any(answer["boolean"] for answer in answers)}
    else:
        rows = [row for answer in answers for row in answer["results"]["bindings"]]
        whole = {"head": answers[0]["head"], "results": {"bindings": rows}}
    return ox.parse_query_results(json.dumps(whole), _JSON)


def _plain(member: Member, text: str) -> dict[str, Any]:
    """An answer as data that may leave its thread. Each row names its member."""
    if member.host:
        form, _, content = isolated.serialized(member.backend.query(text), "json", "nt")
    else:
        stores = [cast("MemoryStore", member.backend)]
        form, _, content = store_worker.ask_stores(stores, isolated.Question(text))
    if form == "triples":
        return {"triples": content}
    answer: dict[str, Any] = json.loads(content)
    if "results" in answer:
        column = "member"
        while column in answer["head"]["vars"]:
            column += "_"
        answer["head"]["vars"].append(column)
        for row in answer["results"]["bindings"]:
            row[column] = {"type": "literal", "value": member.name}
    return answer


def bind(
    graph: "KnowledgeGraph", members: Sequence[Member], name: StrPath, values: Mapping[str, Value]
) -> str:
    """A query's text for these members, with each concept as they spell it."""
    profile = members[0].profile if len(members) == 1 else graph.profile
    query, bound = profile.query(name), dict(values)
    for key, value in values.items():
        if key not in query.parameters:
            known = ", ".join(query.parameters) or "none"
            raise UsageError(f"{query.name} has no parameter {key!r}. It has: {known}.")
        if query.parameters[key] == "iri":
            texts = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
            bound[key] = [_iri(graph, members, str(text)) for text in texts]
    return query.bind(**{**profile.parameters, **bound})


def _iri(graph: "KnowledgeGraph", members: Sequence[Member], text: str) -> str:
    if is_iri(text):
        return text
    if resolution.is_identifier(text):
        iri = graph.resolve([Mention(text)]).found.get(Mention(text)) or resolution.own_iri(text)
    else:
        iri = graph.find(text)
    if len(graph.runner.members) == 1:
        return iri
    group = graph.groups([iri])[iri]
    held = (lookup.by_own_iri(member, group).get(alias) for alias in group for member in members)
    return min(next(filter(None, held), {iri}))
