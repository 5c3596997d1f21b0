"""What follows from a graph's list of members: who answers, who takes runs, whose sources."""

from collections.abc import Sequence
from dataclasses import replace

from kgsparql.errors import UsageError
from kgsparql.graph.federation import Federation, member_source
from kgsparql.graph.member import Member, Part
from kgsparql.graph.profile_file import load_profile
from kgsparql.graph.runner import Runner
from kgsparql.graph.source_list import Source, described_sources


def with_helpers(members: Sequence[Member], *, refresh: bool) -> tuple[Member, ...]:
    """The members, and then each endpoint that a profile names for its types."""
    named = dict.fromkeys((m.profile.types_endpoint, m.profile.types_profile) for m in members)
    helpers = []
    for url, profile in [pair for pair in named if pair[0]]:
        from kgsparql.graph.endpoint import Endpoint

        backend = Endpoint(url, credentials=None)
        helpers.append(Member(backend, load_profile(profile), Part(only="types"), refresh=refresh))
    return (*members, *helpers)


def as_one(members: Sequence[Member]) -> Runner:
    """What answers for the members that have edges."""
    joined = [member for member in members if member.has_edges]
    if not joined:
        raise UsageError("A graph needs a member that gives more than types.")
    return joined[0] if len(joined) == 1 else Federation(joined)


def target(members: Sequence[Member], name: str | None) -> Member:
    """The member with this name, or else the only one, or the only one that can be written to."""
    if name is not None:
        chosen = [member for member in members if member.name == name]
    else:
        chosen = [member for member in members if member.backend.writable or len(members) == 1]
    if len(chosen) != 1:
        names = ", ".join(member.name for member in members)
        raise UsageError(f"Name the member that holds runs with `write_to=`, as one of: {names}.")
    return chosen[0]


def sources(runner: Runner) -> tuple[Source, ...]:
    """The sources that the members describe. Where there are several, each is a source too."""
    described = runner.each(lambda member: described_sources(member.backend))
    if len(described) == 1:
        return described[0]
    found = []
    for member, own in zip(runner.members, described, strict=True):
        origins = (member.backend.address,) if member.host else ()
        iri = member_source(member, "")
        # An endpoint has no checksum.
        checksums = ("",) * len(origins)
        found.append(Source(iri, member.name, origins=origins, checksums=checksums, graphs=(iri,)))
        found += [
            replace(
                source,
                iri=member_source(member, source.iri),
                name=f"{source.name} ({member.name})",
                graphs=tuple(member_source(member, graph) for graph in source.graphs),
            )
            for source in own
        ]
    return tuple(found)
