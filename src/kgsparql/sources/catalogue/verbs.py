"""The kinds of fact that the catalogue deals in."""

from kgsparql.concepts.vocabulary import BASE
from kgsparql.graph.drug_facts import PROPERTIES
from kgsparql.sources.facts import RULE_TYPE, SAME, TEXTS

KEY = BASE + "key/"
"""What a table joins on, such as a row number or a gene symbol. It is no concept itself."""

ALIAS = BASE + "alias"
"""A synonym of unknown scope. It joins nothing, and yields to any other concept's own name."""

LITERALS = frozenset([*TEXTS, *PROPERTIES, ALIAS])
NOT_EDGES = LITERALS | {SAME, RULE_TYPE}
