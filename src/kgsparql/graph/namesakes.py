"""Joins a file's concepts that have only a name to the endpoints' concepts of that name."""

from kgsparql.concepts.identifiers import local_name
from kgsparql.concepts.kinds import kind_of
from kgsparql.concepts.lens import Lens
from kgsparql.concepts.vocabulary import KGS
from kgsparql.graph import lookup, naming
from kgsparql.graph.runner import Runner
from kgsparql.graph.typing_rules import Typer
from kgsparql.progress import log


def namesakes(runner: Runner, typer: Typer, lens: Lens) -> list[tuple[str, str]]:
    """Each such concept, with the only one of its kind that has its name at an endpoint."""
    names = _nameless(runner) if any(member.host for member in runner.members) else {}
    if not names:
        return []
    matches = runner.each(lambda m: lookup.by_name(m, names.values(), scan=False) if m.host else {})
    fitting = {
        iri: {runner.canonical(other) for found in matches for other in found.get(name, ())}
        for iri, name in names.items()
    }
    heads = lens.heads(set().union(*fitting.values()))
    fitting = {iri: {heads.get(o, o) for o in fitting[iri]} - {iri} for iri in fitting}
    concepts = set(names).union(*fitting.values())
    types = typer.types(lens.groups(concepts))
    kinds = {iri: kind_of(iri, types.get(iri, ())) for iri in concepts}
    pairs, doubts = [], []
    for iri, others in sorted(fitting.items()):
        alike = {o for o in others if kinds[iri] is None or kinds[o] in (None, kinds[iri])}
        # Pathways are named after diseases and drugs, and the name alone means the latter.
        likely = {other for other in alike if kinds[other] != "process"} or alike
        if len(likely) == 1:
            pairs.append((iri, min(likely)))
        elif likely:
            doubts.append(names[iri])
    log.info(
        "%d of %d concepts that have only a name joined an endpoint's.", len(pairs), len(names)
    )
    if doubts:
        log.warning(
            "%d names, such as %r, fit several concepts and joined none. Write their identifiers.",
            len(doubts),
            doubts[0],
        )
    return pairs


def _nameless(runner: Runner) -> dict[str, str]:
    """The name of each concept that has no identifier, and that loading joined to no other."""
    listed = runner.each(lambda m: [] if m.host else m.select("nameless")["concept"].tolist())
    concepts = set[str]().union(*listed)
    concepts -= runner.values("values", concepts, KGS + "joinedTo").keys()
    labels = naming.names(runner, {iri: (iri,) for iri in concepts})
    names = {iri: labels.get(iri) or local_name(iri) for iri in concepts}
    return {iri: name for iri, name in names.items() if not name.isdecimal()}
