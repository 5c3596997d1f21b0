"""What a result page shows, all of it in its address, so that the address can be sent on."""

import base64
import zlib
from collections.abc import Sequence
from dataclasses import replace

from pydantic import TypeAdapter

from kgsparql.errors import InputError
from kgsparql.ranking.request import Request
from kgsparql.serve.limits import Limits, check
from kgsparql.serve.questions import Name, Question
from kgsparql.tables import GeneList

# A drug's list would otherwise have every disease of the graph.
DISEASES_FOR_A_DRUG = 200
_EVERY_PIECE = 1_000_000
# Well within what the web server takes for a request's address.
_LONGEST_PACKED = 200_000
_LISTS = TypeAdapter(list[GeneList])


def packed(lists: Sequence[GeneList]) -> str:
    """Gene lists as a part of an address. The server then has nothing to keep."""
    bare = [
        replace(one, genes=tuple(replace(g, change=g.direction or None) for g in one.genes))
        for one in lists
    ]
    text = base64.urlsafe_b64encode(zlib.compress(_LISTS.dump_json(bare), 9)).decode()
    advice = "Give fewer lists, or fewer genes, at a time."
    check(len(text), _LONGEST_PACKED, "characters of packed gene lists", advice)
    return text


def _unpacked(text: str, limits: Limits) -> list[GeneList]:
    try:
        content = zlib.decompressobj().decompress(base64.urlsafe_b64decode(text), limits.body_bytes)
        lists = _LISTS.validate_json(content)
    except (ValueError, zlib.error) as error:
        raise InputError(
            "The gene list in this address is damaged, perhaps because the link was cut short. "
            "Ask for the whole link, or give the genes again."
        ) from error
    for one in lists:
        check(len(one.genes), limits.genes, "genes in a list")
    return lists


class View(Question):
    """The API's question, which may carry packed gene lists."""

    lists: str = ""

    def listing(self, limits: Limits) -> Request:
        """The request for the page's rows. Their evidence comes later, one row at a time."""
        question = Question(**self.model_dump(include=set(Question.model_fields)))
        request = question.request(limits, _unpacked(self.lists, limits) if self.lists else ())
        top = self.top or (DISEASES_FOR_A_DRUG if request.drugs else None)
        return replace(request, options=replace(request.options, top=top, evidence=0))


class RowView(View):
    """One row of a page, and the identifier of the list that it is in."""

    head: Name
    row: Name

    def explaining(self, limits: Limits) -> Request:
        """The request for every path and precedent of that row."""
        request = self.listing(limits)
        options = replace(request.options, evidence=_EVERY_PIECE, top=None)
        if request.drugs:
            return replace(request, drugs=[self.head], diseases=[self.row], options=options)
        diseases = [self.head] if request.diseases else []
        return replace(request, diseases=diseases, explain=[self.row], options=options)
