"""Refuses a model on a graph unlike its own. It looks at the graph, never at the candidates."""

from collections.abc import Sequence

import pandas as pd

from kgsparql.concepts.mention import Mention
from kgsparql.errors import ModelMismatchError
from kgsparql.graph.knowledge_graph import KnowledgeGraph
from kgsparql.graph.needs import Ends, Needs
from kgsparql.methods import likeness
from kgsparql.methods.counts import pair_counts
from kgsparql.methods.model import Model


def check_suits(model: Model, graph: KnowledgeGraph) -> None:
    """Raise unless the graph has the concepts that the model knows, with the same around them."""
    if reason := _unlike_by_anchors(model.scorer.anchors, graph) or _unlike_by_counts(model, graph):
        raise ModelMismatchError(
            f"The model was trained on a graph unlike this one: {reason}. Its scores would be "
            "confident and meaningless. Train on this graph with `reference=` instead of `model=`, "
            "or set `allow_mismatch=True` if you accept that. If the graph should suit it, check "
            "the profile with `kgsparql inspect`.",
            reason=reason,
        )


def _unlike_by_anchors(anchors: Sequence[str], graph: KnowledgeGraph) -> str | None:
    found = graph.resolve(map(Mention, anchors)).found
    if 2 * len(found) < len(anchors):
        return "it reasons from precedents, and this graph lacks their drugs and diseases"
    # Under another IRI, a disease would take its own outcomes for those of a close relative.
    if moved := sorted((old.text, new) for old, new in found.items() if old.text != new):
        return f"it knows {moved[0][0]}, which a lens or another spelling makes {moved[0][1]} here"
    return None


def _unlike_by_counts(model: Model, graph: KnowledgeGraph) -> str | None:
    """Compare the model's sample pairs if the graph has most of them, and else its types."""
    probes = model.training.probes
    if not probes and (model.scorer.anchors or not model.training.signature):
        return None
    ends = [(Mention(probe["drug"]), Mention(probe["disease"])) for probe in probes]
    found = graph.resolve(end for pair in ends for end in pair).found
    present = [row for row, pair in enumerate(ends) if found.keys() >= set(pair)]
    if 2 * len(present) > len(probes):
        drugs, diseases = ([found[ends[row][side]] for row in present] for side in (0, 1))
        needs = Needs(types=True, answers=model.scorer.needs.answers)
        here = pair_counts(graph.gather(Ends(set(drugs), set(diseases)), needs), drugs, diseases)
        return likeness.unlike_by_probes(pd.DataFrame([probes[r]["counts"] for r in present]), here)
    return likeness.unlike_by_types(model.training.signature, graph.type_census())
