"""A snapshot repeats its run by itself, and refuses any other."""

import pandas as pd
import pytest

import kgsparql
from kgsparql.errors import InputError, StoreError
from kgsparql.graph.needs import Ends, Needs
from kgsparql.graph.profile_file import load_profile
from kgsparql.graph.tap import Tap
from kgsparql.ranking.snapshot import snapshot
from tests.graphs import EX, graph_of
from tests.support import cli


def test_a_snapshot_keeps_the_lens_the_hierarchy_and_the_profiles_roles(tmp_path):
    (tmp_path / "own.toml").write_text(
        f'hierarchy = ["{EX}isa"]\ntypes = ["{EX}kind"]\n[roles]\ntreatment = ["{EX}p7"]'
    )
    graph = graph_of(
        """:g { :brand :p7 :disease ; :binds :gene . :disease :isa :parent ; :p :gene ;
        rdfs:label "A \\"quoted\\"\\nname" . :gene :kind sty:T028 ; :binds :other .
        :other :kind sty:T028 . :parent :kind :OwnClass ; :isa :top . :far :p :gene }""",
        profile=load_profile(tmp_path / "own.toml"),
        lens=[(EX + "brand", EX + "drug")],
    )
    asked = Ends([EX + "drug"], [EX + "disease"]), Needs(2, True, True, True)
    tap = Tap(graph)
    first = tap.gather(*asked)
    tap.save(tmp_path / "saved")
    with kgsparql.open_store(tmp_path / "saved") as saved:
        second = saved.gather(*asked)
        assert saved.find(EX + "brand") == EX + "drug"
        with pytest.raises(InputError, match=f"all the edges of {EX}gene"):
            saved.edges([EX + "gene"])
    assert second.checksum() == first.checksum() and second.children == first.children
    assert second.treatments == first.treatments != frozenset()
    assert second.background.edges.equals(first.background.edges)


@pytest.mark.slow
def test_a_snapshot_needs_a_free_folder_and_leaves_none_after_a_failure(tmp_path, monkeypatch):
    (tmp_path / "notes.txt").write_text("mine")
    assert "is in use" in cli("snapshot", "ADPKD", "--example", "-o", tmp_path, status=1).stderr
    monkeypatch.setattr(pd.DataFrame, "equals", lambda *_: False)
    quick = kgsparql.Settings(classifier="naive-bayes")
    with pytest.raises(StoreError, match="another ranking"):
        snapshot(kgsparql.open_example(), "ADPKD", tmp_path / "saved", settings=quick)
    assert [file.name for file in tmp_path.iterdir()] == ["notes.txt"]
