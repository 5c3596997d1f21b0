"""Refuses a model on a graph unlike its own. It looks at the graph, never at the candidates."""

import pandas as pd

from kgsparql.concepts.mention import Mention
from kgsparql.errors import ModelError
from kgsparql.graph.knowledge_graph import KnowledgeGraph
from kgsparql.methods import likeness, registry
from kgsparql.methods.counts import pair_counts
from kgsparql.methods.model import Model


def check_suits(model: Model, graph: KnowledgeGraph) -> None:
    """Compare the model's sample pairs if the graph has most of them, and else its types."""
    probes = model.training.probes
    ends = [(Mention(probe["drug"]), Mention(probe["disease"])) for probe in probes]
    found = graph.resolve(end for pair in ends for end in pair).found
    present = [row for row, pair in enumerate(ends) if found.keys() >= set(pair)]
    if 2 * len(present) > len(probes):
        drugs, diseases = ([found[ends[row][side]] for row in present] for side in (0, 1))
        here = pair_counts(graph.neighbourhoods({*drugs, *diseases}), drugs, diseases)
        trained = pd.DataFrame([probes[row]["counts"] for row in present])
        reason = likeness.unlike_by_probes(trained, here)
    elif not probes and model.training.graph == graph.backend.address:
        reason = None
    elif probes and model.scorer.method != registry.PAPER:
        reason = "it reasons from precedents, and this graph lacks their drugs and diseases"
    else:
        reason = likeness.unlike_by_types(model.training.signature, graph.type_census())
    if reason:
        raise ModelError(
            f"The model was trained on a graph unlike this one: {reason}. Its scores would be "
            "confident and meaningless. Train on this graph with --reference instead of --model, "
            "or pass --allow-mismatch if you accept that. If the graph should suit it, check the "
            "profile with `kgsparql inspect`."
        )
