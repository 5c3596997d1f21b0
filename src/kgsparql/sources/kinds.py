"""The broad kinds of concept, which no name or mapping may confuse."""

from functools import cache, lru_cache
from typing import Literal

from kgsparql.concepts.identifiers import compact
from kgsparql.concepts.kinds import kind_of
from kgsparql.concepts.semantic_types import group_of
from kgsparql.graph.profile import Profile
from kgsparql.graph.profile_file import load_profile

Kind = Literal["drug", "gene", "disease", "other"]

# Broader than a ranking's kinds: any chemical is a drug here, and any phenotype a disease.
_KINDS: dict[str | None, Kind] = {
    **dict.fromkeys(["drug", "CHEBI", "UNII", "Chemicals & Drugs"], "drug"),
    **dict.fromkeys(["gene", "Genes & Molecular Sequences"], "gene"),
    **dict.fromkeys(["disease", "MONDO", "DOID", "HP", "SYMP", "Disorders"], "disease"),
    **dict.fromkeys(["GO", "REACT", "UBERON", "CL", "NCBITaxon", "ATC"], "other"),
}


@cache
def importers_profile() -> Profile:
    """The profile in whose words importers write, and by which sources are joined."""
    return load_profile()


def kind_of_identifier(text: str) -> Kind | None:
    """The kind of all that the identifier's vocabulary holds, if it holds but one."""
    return _KINDS.get(kind_of(text, ()) or compact(text).partition(":")[0])


@lru_cache(4096)
def kind_of_types(types: frozenset[str]) -> Kind | None:
    """The kind with these UMLS types or Biolink classes. A protein goes with its gene."""
    names = set(map(importers_profile().type_name, types))
    group = group_of(names)
    return _KINDS.get(kind_of("", names)) or (_KINDS.get(group, "other") if group else None)
