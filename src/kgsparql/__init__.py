"""Rank drugs for a disease from an RDF knowledge graph.

Names are imported when first used, so that the command line starts without scientific packages.
"""

from importlib import import_module
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

__version__ = version("kgsparql")

if TYPE_CHECKING:
    from kgsparql.errors import KgsparqlError as KgsparqlError

_HOMES = {
    "errors": ["KgsparqlError"],
    "graph.inspection": ["inspect"],
    "graph.knowledge_graph": ["KnowledgeGraph"],
    "graph.runs": ["delete_run", "list_runs"],
    "sources": ["fetch", "list_sources", "load", "remove_sources"],
    "sources.opening": ["open_endpoint", "open_example", "open_graph", "open_store"],
    "methods.model": ["Model"],
    "methods.model_file": ["load_model", "save_model"],
    "ranking.explanation": ["explain"],
    "ranking.feature_table": ["features"],
    "ranking.ranker": ["Options", "rank"],
    "ranking.results": ["Ranking"],
    "ranking.screening": ["screen"],
    "ranking.search": ["search"],
    "ranking.training": ["Settings", "train", "train_features"],
    "evaluation.correlation": ["kendall_tau"],
    "evaluation.design": ["Design"],
    "evaluation.evaluator": ["evaluate", "evaluate_features", "evaluate_paper"],
    "evaluation.report_card": ["with_evaluation"],
    "evaluation.results": ["Evaluation"],
    "output": ["export_run", "to_rdf", "validate", "write", "write_back"],
    "output.answers": ["query"],
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names}
__all__ = sorted(_HOME_OF)


def __getattr__(name: str) -> Any:
    if name not in _HOME_OF:
        raise AttributeError(f"module 'kgsparql' has no attribute {name!r}")
    return getattr(import_module(f"kgsparql.{_HOME_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
