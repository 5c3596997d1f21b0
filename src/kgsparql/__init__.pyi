# The public API. __init__.py reads this list, and imports each name when it is first used.

from .errors import (
    AmbiguousConceptError,
    EndpointError,
    InputError,
    KgsparqlError,
    LimitError,
    ModelError,
    ModelMismatchError,
    NoEvidenceError,
    StoreError,
    UnknownConceptError,
    UnknownConceptsError,
    UsageError,
    WrongKindError,
)
from .evaluation.correlation import kendall_tau
from .evaluation.design import Design
from .evaluation.evaluator import evaluate, evaluate_features, evaluate_paper, evaluate_untreated
from .evaluation.report_card import with_evaluation
from .evaluation.results import Evaluation
from .graph.inspection import inspect
from .graph.knowledge_graph import KnowledgeGraph
from .graph.runs import delete_run, list_runs
from .methods.model import Model
from .methods.model_file import load_model, save_model
from .output import export_run, to_rdf, validate, write, write_back
from .output.answers import query
from .output.report import notebook_html
from .ranking.feature_table import features
from .ranking.ranker import Ranker, explain, rank, screen
from .ranking.request import Filters, Options, Request
from .ranking.results import Ranking
from .ranking.search import complete, search
from .ranking.snapshot import snapshot
from .ranking.training import Settings, train, train_features
from .sources import fetch, list_sources, load, remove_sources
from .sources.opening import open_endpoint, open_example, open_graph, open_members, open_store
from .tables import GeneCut, GeneList, TableFile, read_gene_lists

__version__: str
__all__ = [
    "AmbiguousConceptError",
    "Design",
    "EndpointError",
    "Evaluation",
    "Filters",
    "GeneCut",
    "GeneList",
    "InputError",
    "KgsparqlError",
    "KnowledgeGraph",
    "LimitError",
    "Model",
    "ModelError",
    "ModelMismatchError",
    "NoEvidenceError",
    "Options",
    "Ranker",
    "Ranking",
    "Request",
    "Settings",
    "StoreError",
    "TableFile",
    "UnknownConceptError",
    "UnknownConceptsError",
    "UsageError",
    "WrongKindError",
    "complete",
    "delete_run",
    "evaluate",
    "evaluate_features",
    "evaluate_paper",
    "evaluate_untreated",
    "explain",
    "export_run",
    "features",
    "fetch",
    "inspect",
    "kendall_tau",
    "list_runs",
    "list_sources",
    "load",
    "load_model",
    "notebook_html",
    "open_endpoint",
    "open_example",
    "open_graph",
    "open_members",
    "open_store",
    "query",
    "rank",
    "read_gene_lists",
    "remove_sources",
    "save_model",
    "screen",
    "search",
    "snapshot",
    "to_rdf",
    "train",
    "train_features",
    "validate",
    "with_evaluation",
    "write",
    "write_back",
]
