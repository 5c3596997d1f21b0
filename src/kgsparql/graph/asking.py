"""Asks different hosts at the same time. If one member fails, the whole question does."""

import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextvars import copy_context
from queue import SimpleQueue

from kgsparql.errors import EndpointError
from kgsparql.graph.member import AbandonedError, Member, abandoned
from kgsparql.graph.runner import T


class MemberError(EndpointError):
    """A ``member`` that gave no complete answer. The others never stand in for it."""

    def __init__(self, message: str, *, member: str = "") -> None:
        super().__init__(message)
        self.member = member


def ask_each(members: Sequence[Member], ask: Callable[[Member], T]) -> list[T]:
    """Each member's answer. The members of one host are asked in turn."""
    by_host: dict[str, list[Member]] = defaultdict(list)
    for member in members:
        by_host[member.host].append(member)
    answers: dict[Member, T] = {}
    outcomes: SimpleQueue[Exception | None] = SimpleQueue()
    failed = threading.Event()

    def in_turn(some: list[Member]) -> None:
        abandoned.set(failed)
        try:
            answers.update({member: _named(member, ask) for member in some if not failed.is_set()})
        except AbandonedError:
            pass  # the failure that caused it is reported
        except Exception as error:
            outcomes.put(error)
            failed.set()
        outcomes.put(None)

    try:
        for host in filter(None, by_host):
            # As a daemon, a slow host can't keep a failed or interrupted command from ending.
            run = copy_context().run
            threading.Thread(target=run, args=(in_turn, by_host[host]), daemon=True).start()
        if "" in by_host:
            copy_context().run(in_turn, by_host[""])
        for _ in by_host:
            if error := outcomes.get():
                raise error
    finally:
        failed.set()
    return [answers[member] for member in members]


def _named(member: Member, ask: Callable[[Member], T]) -> T:
    try:
        return ask(member)
    except EndpointError as error:
        raise MemberError(
            f"The member {member.name} failed, so there is no result. {error} What has been "
            "fetched is kept, and a second try goes on from there.",
            member=member.name,
        ) from error
