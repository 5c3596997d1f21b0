"""Read a table of nodes or edges by what its headings say, whoever made it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from kgsparql.concepts.identifiers import local_name
from kgsparql.concepts.semantic_types import spelling_key
from kgsparql.errors import InputError
from kgsparql.sources.facts import NAME, SYNONYM, type_of
from kgsparql.sources.importers.cells import Concepts, cross_reference, is_identifier, items, values
from kgsparql.sources.importers.ends import Columns, End
from kgsparql.sources.importers.headings import PAIRS, Column, column, key_of
from kgsparql.sources.importers.predicates import QUALIFIERS, meaning
from kgsparql.sources.options import Options
from kgsparql.sources.rows import LEFT_OUT_PREDICTION, Remark, Said
from kgsparql.tables.headings import MISSING

Rows = Sequence[Sequence[str]]

RELATED = "biolink:related_to"
# In order of preference.
_PREDICATES = (
    *("predicate", "edgelabel", "metaedge", "relation", "relationship", "reltype", "rel"),
    *("relationtype", "relationshiptype", "relationname", "edgetype", "interactiontype"),
    *("interactiontypes", "interaction", "actiontype", "action", "actions", "associationtype"),
    *("type", "label", "edge", "kind"),
)
_GENE_ENDS = ["target", "gene", "protein"]
_GEPHI_TYPES = {"directed", "undirected", "mixed", "mutual"}
_ASIDES = re.compile(r"|id|key|(data)?sources?|ref.*|.*(pmid|pubmed|url|date|note|comment|by).*")
_IMPLIED = {
    ("drug", "target"): "targets",
    ("drug", "sideeffect"): "biolink:has_side_effect",
    ("disease", "phenotype"): "biolink:has_phenotype",
    ("gene", "pathway"): "biolink:participates_in",
    ("protein1", "protein2"): "biolink:interacts_with",
}
_NO_PREDICATE = "{} rows name no predicate, so theirs is "


def known_headings(header: Sequence[str]) -> int:
    """How many of the cells are headings that a plan knows."""
    return sum(bool(column(cell)) or key_of(cell) in _PREDICATES for cell in header)


def is_header(cells: Sequence[str]) -> bool:
    """Whether these could be the headings of a table of nodes or edges."""
    columns = _columns(cells)
    has_predicate = not set(map(key_of, cells)).isdisjoint(_PREDICATES[:5])
    return len(_ends(columns)) > 1 or (_are_nodes(columns) and not has_predicate)


def _columns(header: Sequence[str]) -> Columns:
    return {at: found for at, heading in enumerate(header) if (found := column(heading))}


def _names_concept(columns: Columns) -> bool:
    return any(c.part in ("id", "either", "symbol", "name") for c in columns.values())


def _ends(columns: Columns) -> dict[str, Columns]:
    """The ends that the headings speak of: just two, unless they leave a choice."""
    ends: dict[str, Columns] = defaultdict(dict)
    for at, found in columns.items():
        ends[found.end][at] = found
    loose = ends.pop("", {})
    ends = {name: end for name, end in ends.items() if _names_concept(end)}
    kinds = {name: ends[name] for name in ends if not any(name in pair for pair in PAIRS)}
    for first, second in PAIRS:
        if first not in ends or second not in ends:
            continue
        if first != "source" or _source_is_end(ends, kinds, loose):
            # Wherever it stands, a column of drugs may be what has the "target".
            drugs = kinds.get("drug", {}) | {at: c for at, c in loose.items() if c.likely == "drug"}
            rival = {"drug": drugs} if drugs and first == "source" else {}
            return {first: ends[first], second: ends[second], **rival}
    if "target" in ends and (kinds or any(found.likely == "drug" for found in loose.values())):
        kinds["target"] = ends["target"]
    if len(kinds) > 2:  # a drug's target, gene and protein are one end
        names = [name for name in _GENE_ENDS if name in kinds]
        for name in names[1:]:
            kinds[names[0]] |= kinds.pop(name)
    is_plain = any(not c.prefix and c.part in ("id", "name") for c in loose.values())
    for at, found in loose.items():
        fitting = _GENE_ENDS if found.likely == "gene" else [found.likely]
        if name := next((name for name in fitting if name in kinds), ""):
            kinds[name][at] = found
        elif found.likely and not is_plain and len(kinds) < 2:
            kinds[found.likely] = {at: found}
    return dict(sorted(kinds.items(), key=lambda end: min(end[1])))


def _source_is_end(ends: dict[str, Columns], kinds: dict[str, Columns], loose: Columns) -> bool:
    """Where another column can be what has the "target", "source" says where a row came from."""
    source, target = min(ends["source"]), min(ends["target"])
    rivals = [min(end) for end in kinds.values()] + [at for at in loose if loose[at].likely]
    if target < source:
        rivals += [at for at in loose if loose[at].part in ("name", "symbol")]
    return all(max(source, target) < at for at in rivals)


def _node_columns(columns: Columns) -> Columns:
    own = {at: c for at, c in columns.items() if not any(c.end in pair for pair in PAIRS)}
    # Beside a node's own name, "genes" or "indication" speak of other concepts.
    if any(not c.end and c.part == "name" for c in own.values()):
        return {at: c for at, c in own.items() if not c.end or c.part != "either"}
    return own


def _are_nodes(columns: Columns) -> bool:
    # Edges under an unknown heading may have an id and a name too, and must not pass for nodes.
    if any(found.end in ("subject", "object", "target", "tail") for found in columns.values()):
        return False
    parts = [found.part for found in _node_columns(columns).values()]
    return len(parts) > 1 and not {"id", "name", "symbol"}.isdisjoint(parts)


class Plan:
    """How the rows under one header become facts. ``unread`` holds the headings left over."""

    def __init__(
        self, name: str, header: Sequence[str], sample: Rows, concepts: Concepts, options: Options
    ) -> None:
        self._name, self._header, self._sample = name, header, sample
        self._keys = list(map(key_of, header))
        self._used: set[int] = set()
        columns = _columns(header)
        ends = self._chosen(_ends(columns), options)
        self._node = self._edge = None
        # Neo4j's APOC exports nodes and edges in one table.
        if len(ends) < 2 or {"_labels", "_start"} <= set(header):
            nodes = _node_columns(columns)
            if not _names_concept(nodes):
                raise self._refusal("has no column that names a concept", "`subject=`")
            self._node = self._end(nodes, concepts, "id")
            self._ours = self._find(["providedby"])
        if len(ends) == 2:
            self._verb = self._predicate_column(options.predicate, ends)
            names = self._in_order(ends) if options.subject is None else tuple(ends)
            roles = zip(names, ("subject", "object"), strict=True)
            self._edge = [self._end(ends[end], concepts, role) for end, role in roles]
            self._qualifiers = [self._find(keys) for keys in QUALIFIERS.values()]
            self._level = self._find(["knowledgelevel"])
            self._fixed = options.predicate if self._verb is None else None
            self._implied = _IMPLIED.get((names[0], names[1]), RELATED)
            # A table of triples must have its predicates; one of drugs and genes needn't.
            self._strict = self._verb is not None and self._keys[self._verb] != "label"
            self._strict &= tuple(names) in PAIRS
            if self._verb is None and not self._fixed:
                self._check_leftovers()
        self.unread = [h for at, h in enumerate(header) if h and at not in self._used]

    def _refusal(self, cause: str, options: str) -> InputError:
        return InputError(f"{self._name} {cause}. Say which column is meant with {options}.")

    def _end(self, columns: Columns, concepts: Concepts, role: str) -> End:
        self._used |= columns.keys()
        return End(columns, concepts, role)

    def _find(self, keys: Iterable[str]) -> int | None:
        at = next((self._keys.index(key) for key in keys if key in self._keys), None)
        self._used |= set() if at is None else {at}
        return at

    def _place(self, wanted: str) -> int | None:
        if wanted in self._header:
            return self._header.index(wanted)
        if key_of(wanted) in filter(None, self._keys):
            return self._keys.index(key_of(wanted))
        return int(wanted) - 1 if wanted in map(str, range(1, len(self._header) + 1)) else None

    def _chosen(self, ends: dict[str, Columns], options: Options) -> dict[str, Columns]:
        if options.subject is None or options.object is None:
            if len(ends) > 2:
                shown = ", ".join(self._header[min(end)] for end in ends.values())
                cause = f"has more than two columns of concepts ({shown})"
                raise self._refusal(cause, "`subject=` and `object=`")
            return ends
        first, second = self._place(options.subject), self._place(options.object)
        if first is None or second is None:
            if is_header(self._header) and len(ends) < 2:  # the nodes that go with those edges
                return ends
            absent = options.subject if first is None else options.object
            raise InputError(f"{self._name} has no column {absent!r}. Check its headings.")
        chosen = {}
        for role, at, other in (("subject", first, second), ("object", second, first)):
            whole = next((end for end in ends.values() if at in end and other not in end), None)
            found = column(self._header[at]) or Column("", "either")
            chosen[role] = whole or {at: Column("", "id", found.prefix, found.category)}
        return chosen

    def _predicate_column(self, wanted: str | None, ends: dict[str, Columns]) -> int | None:
        if wanted is not None:
            at = self._place(wanted)
            self._used |= set() if at is None else {at}
            return at
        for key in _PREDICATES:
            if key in self._keys and not any(self._keys.index(key) in e for e in ends.values()):
                at = self._find([key])
                if not any(row[at or 0].lower() in _GEPHI_TYPES for row in self._sample):
                    return at
        return None

    def _in_order(self, ends: dict[str, Columns]) -> tuple[str, ...]:
        """The subject's end first. A drug acts on a gene, unless a predicate stands between."""
        first, second = ends
        between = self._verb is not None and min(ends[first]) < self._verb < min(ends[second])
        backward = (second, first) in _IMPLIED or (second == "drug" and first != "disease")
        return (second, first) if backward and not between else (first, second)

    def _check_leftovers(self) -> None:
        for at, heading in enumerate(self._header):
            if at in self._used or _ASIDES.fullmatch(self._keys[at]):
                continue
            cells = (row[at] for row in self._sample if row[at] not in MISSING)
            if any(re.match(r"[^\W\d]{2}", cell) and not is_identifier(cell) for cell in cells):
                raise self._refusal(
                    f"has no predicate under a known heading, but {heading!r} may be one",
                    "`predicate=`, which also takes one predicate for every row",
                )

    def convert(self, row: Sequence[str]) -> Iterable[Said]:
        """What a row says. Raises ``ValueError`` at a bad one."""
        if self._node and not (self._edge and any(self._edge[0].cells(row))):
            if self._ours is not None and row[self._ours] == "infores:kgsparql":
                return LEFT_OUT_PREDICTION
            return self._node.read(row)[1]
        if self._level is not None and local_name(row[self._level]).lower() == "prediction":
            return LEFT_OUT_PREDICTION
        return self._edges(row)

    def _edges(self, row: Sequence[str]) -> Iterator[Said]:
        assert self._edge
        subjects, said = self._edge[0].read(row)
        yield from said
        verbs = _verbs(self._fixed or ("" if self._verb is None else row[self._verb]))
        if not verbs and self._strict:
            raise ValueError("the predicate is missing")
        if not verbs:
            verbs = [self._implied]
            yield Remark(f"{_NO_PREDICATE}{self._implied}.")
        qualifiers = ["" if at is None else row[at] for at in self._qualifiers]
        for written in verbs:
            verb = meaning(written, *qualifiers)
            if part := _described_part(verb):
                text = self._edge[1].cells(row)[0]
                yield from (fact for iri in subjects for fact in _description(iri, part, text))
                continue
            targets, said = self._edge[1].read(row)
            yield from said
            if len(subjects) * len(targets) > 100_000:
                raise ValueError("the row lists over 100,000 edges")
            yield from ((iri, verb, target) for iri in subjects for target in targets)


@lru_cache(4096)
def _verbs(cell: str) -> list[str]:
    is_list = re.fullmatch(r"[\w:]+(?:[,;] ?[A-Za-z][\w:]+)+", cell)
    return items(re.sub("[,;]", "|", cell) if is_list else cell)


@lru_cache(4096)
def _described_part(verb: str) -> str:
    """What a predicate such as "name" says about its subject. For an edge's, nothing."""
    parts = {
        NAME: ("label", "name", "preflabel"),
        SYNONYM: ("synonym", "altlabel", "hasexactsynonym"),
        "xref": ("xref", "hasdbxref"),
        "type": ("type", "category", "hassty", "semantictype"),
    }
    return next((part for part in parts if spelling_key(local_name(verb)) in parts[part]), "")


def _description(iri: str, part: str, text: str) -> Iterator[Said]:
    if text in MISSING:
        raise ValueError("the object is missing")
    if part == "xref":
        yield from (fact for other in values(text) for fact in cross_reference(iri, other))
    elif part == "type":
        yield from ((iri, *type_of(kind)) for kind in items(text))
    else:
        yield from ((iri, part, name) for name in ([text] if part == NAME else items(text)))
