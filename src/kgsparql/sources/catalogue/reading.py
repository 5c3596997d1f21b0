"""Turn the catalogue's files into facts, as their recipes say."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import cache, cached_property, lru_cache
from pathlib import Path
from string import Formatter

import pandas as pd

from kgsparql.concepts.identifiers import compact, local_name
from kgsparql.concepts.vocabulary import KGS, STY
from kgsparql.graph import drug_facts
from kgsparql.sources.catalogue import drugs
from kgsparql.sources.catalogue.downloads import download
from kgsparql.sources.catalogue.entries import Entry, Recipe
from kgsparql.sources.catalogue.pinned import read_pinned
from kgsparql.sources.catalogue.verbs import ALIAS, KEY, LITERALS
from kgsparql.sources.facts import NAME, RULE_TYPE, SAME, XREF, Fact, concept, predicate, xref
from kgsparql.sources.formats import importer

_VERBS = {"name": NAME, "alias": ALIAS, "xref": XREF, "same": SAME, "type": RULE_TYPE}
_TIDIED: dict[str, Callable[[str], str]] = {
    drug_facts.ROUTE: str.lower,
    drug_facts.WITHDRAWAL: lambda text: text.replace("|", ", "),
}


def files_of(entry: Entry) -> list[str]:
    """The files that a source is made from, those that identify its drugs included."""
    templates = (template for recipe in entry.recipes for template in recipe.facts)
    index = drugs.FILES if any("drug:" in template for template in templates) else ()
    return list(dict.fromkeys([*(recipe.file for recipe in entry.recipes), *index]))


class Reader:
    """Reads sources from their downloaded files, given by name."""

    def __init__(self, files: Mapping[str, Path]) -> None:
        self._files = files
        self.table: Callable[[str], pd.DataFrame] = lru_cache(2)(self._table)
        self._concept = cache(self._find)

    @cached_property
    def drugs(self) -> drugs.DrugIndex:
        """What ``drug:`` in a template looks up."""
        return drugs.DrugIndex(self.table)

    def facts(self, entry: Entry) -> list[Fact]:
        """What a source says, each fact once and with no denials."""
        facts: list[Fact] = []
        for recipe in entry.recipes:
            new = list(self._rows(recipe) if recipe.facts else self._ontology(recipe))
            if recipe.supersedes:
                renewed = {fact[:2] for fact in new}
                facts = [fact for fact in facts if fact[:2] not in renewed]
            facts += new
        return list(dict.fromkeys(facts))

    def _table(self, name: str) -> pd.DataFrame:
        file = download(name)
        return read_pinned(self._files[name], file.columns, quoted=file.quoted)

    def _ontology(self, recipe: Recipe) -> Iterator[Fact]:
        path = self._files[recipe.file]
        is_wanted = cache(lambda iri: compact(iri).startswith(recipe.edges_of))
        is_denial = cache(lambda verb: local_name(verb).startswith("not_"))
        for fact in importer(path)(path):
            if fact[1] in LITERALS or (is_wanted(fact[0]) and not is_denial(fact[1])):
                yield fact

    def _rows(self, recipe: Recipe) -> Iterator[Fact]:
        table = self.table(recipe.file)
        for column, pattern in recipe.pick.items():
            table = _picked(table, column, pattern)
        table = table.replace({column: {"": text} for column, text in recipe.defaults.items()})
        if best := recipe.best:
            table = table.sort_values(best["by"], key=pd.to_numeric, ascending=False, kind="stable")
            table = table.groupby(best["per"]).head(best["rows"])
        for template in recipe.facts:
            facts = self._filled(table, template)
            if recipe.largest:
                sizes = Counter(value for _, _, value in facts)
                facts = [fact for fact in facts if sizes[fact[2]] <= recipe.largest]
            yield from facts

    def _filled(self, table: pd.DataFrame, template: str) -> list[Fact]:
        # A space inside braces belongs to a column's name.
        parts = re.split(r" (?![^{]*})", template, maxsplit=2)
        table = table[list(dict.fromkeys(_fields(template)))].drop_duplicates()
        table = table[(table != "").all(axis="columns")]
        subjects, verbs, values = (_texts(table, part) for part in parts)
        iris = {verb: _verb(verb) for verb in set(verbs)}
        rows = zip(map(self._concept, subjects), map(iris.__getitem__, verbs), values, strict=True)
        if parts[1] == "xref":
            return [fact for iri, _, value in rows if iri for fact in xref(iri, value)]
        if parts[1] == "type":
            return [(iri, verb, STY + value) for iri, verb, value in rows if iri]
        if "{" not in parts[1] and _verb(parts[1]) in LITERALS:
            tidy = _TIDIED.get(_verb(parts[1]), str.strip)
            return [(iri, verb, tidy(value)) for iri, verb, value in rows if iri]
        find = self._concept
        return [(iri, verb, end) for iri, verb, value in rows if iri and (end := find(value))]

    def _find(self, text: str) -> str:
        if text.startswith("key:"):
            return KEY + text[4:]
        if text.startswith("drug:"):
            text = self.drugs.find(text[5:])
        return text and concept(text)


def _verb(text: str) -> str:
    return _VERBS.get(text) or (KGS + text[4:] if text.startswith("kgs:") else predicate(text))


def _fields(template: str) -> list[str]:
    return [name for _, name, _, _ in Formatter().parse(template) if name]


def _texts(table: pd.DataFrame, template: str) -> list[str]:
    if not (fields := _fields(template)):
        return [template] * len(table)
    return list(map(re.sub(r"{.*?}", "{}", template).format, *(table[f].tolist() for f in fields)))


def _picked(table: pd.DataFrame, column: str, pattern: str) -> pd.DataFrame:
    """Each row once for each match in its cell. The match, or its named groups, become cells."""
    regex = re.compile(pattern)
    groups = dict(regex.groupindex) or {column: regex.groups}
    matches = pd.DataFrame(
        [
            (cell, *(match[group] for group in groups.values()))
            for cell in table[column].unique()
            for match in regex.finditer(cell)
        ],
        columns=["_cell", *groups],
        dtype=object,
    )
    return table.rename(columns={column: "_cell"}).merge(matches, on="_cell").drop(columns="_cell")
