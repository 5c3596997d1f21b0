"""A request's parameters, as a question to the ranker. No value here is ever a file's name."""

from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints

from kgsparql.errors import LimitError
from kgsparql.ranking.request import Filters, Options, Request
from kgsparql.serve.limits import Limits, check
from kgsparql.tables import GeneCut, GeneList, TableFile, read_gene_lists
from kgsparql.tables.streams import has_more_lines, open_bytes

Name = Annotated[str, StringConstraints(strip_whitespace=True, max_length=500)]
Names = Annotated[list[Name], BeforeValidator(lambda one: [one] if isinstance(one, str) else one)]
_CUT = GeneCut()


def _given(names: Sequence[str]) -> list[str]:
    """A form sends its empty boxes too."""
    return list(filter(None, names))


def gene_lists(
    content: bytes, filename: str, limits: Limits, cut: GeneCut = _CUT
) -> list[GeneList]:
    """The lists in an upload. Its name is only a label, and tells the format."""
    name = PurePosixPath(filename.replace("\\", "/")).name[-200:] or "Genes"
    file = TableFile(name, content=content)
    with open_bytes(file) as unpacked:
        is_large = len(unpacked.read(limits.upload_bytes + 1)) > limits.upload_bytes
    if is_large or has_more_lines(file, limits.upload_lines):
        raise LimitError(
            f"{name} is past the limit of {limits.upload_lines:,} lines and "
            f"{limits.upload_bytes / 1e6:g} MB unpacked. Send only its significant rows.",
            limit=limits.upload_bytes if is_large else limits.upload_lines,
        )
    lists = read_gene_lists(file, cut=cut)
    check(len(lists), limits.concepts, "gene lists")
    for found in lists:
        check(len(found.genes), limits.genes, "genes in a list", "Keep the most significant.")
    return lists


class Question(BaseModel):
    """What to rank, and how much of it to keep. Filters change no score."""

    # A misspelt filter must not pass for one that was applied.
    model_config = ConfigDict(extra="forbid")

    disease: Names = Field([], description="A disease's name or identifier. It repeats.")
    drug: Names = Field([], description="Rank diseases for this drug instead. It repeats.")
    genes: str = Field("", description="A gene list or a results table, as a file would hold it.")
    genes_name: Name = Field("Pasted genes", description="What to call that list.")
    max_padj: float = Field(_CUT.adjusted_p, description="Cut a table at this adjusted p-value.")
    min_log_fc: float = Field(_CUT.log_fold_change, description="And at this log2 fold change.")
    max_genes: int = Field(_CUT.most, description="Keep at most this many of a table's genes.")
    top: int | None = Field(None, ge=1, description="Keep only the best so many.")
    evidence: int = Field(5, ge=0, description="The paths and precedents to give for each row.")
    new_only: bool = Field(False, description="Hide known treatments.")
    candidates: Names = Field([], description="Rank only these drugs.")
    block: Names = Field([], description="Concepts that may not serve as intermediates.")
    subtypes: bool = Field(False, description="Give each disease the edges of its subtypes.")
    investigational: bool = Field(False, description="Add the graph's unapproved drugs.")
    sort: Name = Field("score", description="The score, or the part of it, to sort by.")
    by_mechanism: bool = Field(False, description="Keep only the best of drugs that act alike.")
    all_relatives: bool = Field(False, description="For a drug, keep near-twin diseases apart.")
    routes: Names = Field([], description="Keep drugs given by one of these routes.")
    atc: Names = Field([], description="Keep drugs in one of these ATC classes.")
    not_atc: Names = Field([], description="Leave out drugs in these ATC classes.")
    approved_only: bool = Field(False, description="Keep only approved drugs.")
    approved_since: int | None = Field(None, description="The earliest year of first approval.")
    approved_until: int | None = Field(None, description="The latest year of first approval.")
    not_withdrawn: bool = Field(False, description="Leave out drugs taken off the market.")
    targets: Names = Field([], description="Keep drugs that act on one of these genes.")

    @property
    def cut(self) -> GeneCut:
        """How much of a full results table to keep."""
        return GeneCut(self.max_padj, self.min_log_fc, self.max_genes)

    def request(self, limits: Limits, uploaded: Sequence[GeneList] = ()) -> Request:
        """The ranker's request, with any gene lists that came as files."""
        genes = list(uploaded)
        if self.genes.strip():
            pasted = self.genes.encode(errors="replace")
            genes += gene_lists(pasted, self.genes_name, limits, self.cut)
        diseases, drugs = _given(self.disease), _given(self.drug)
        check(len(diseases) + len(drugs) + len(genes), limits.concepts, "diseases, drugs and lists")
        lists = (self.candidates, self.block, self.routes, self.atc, self.not_atc, self.targets)
        check(sum(map(len, lists)), limits.listed, "candidates, blocked concepts and filter values")
        check(self.evidence, limits.evidence, "pieces of evidence a row", "Use /api/evidence.")
        filters = Filters(
            routes=_given(self.routes),
            atc=_given(self.atc),
            not_atc=_given(self.not_atc),
            approved_only=self.approved_only,
            approved_since=self.approved_since,
            approved_until=self.approved_until,
            not_withdrawn=self.not_withdrawn,
            targets=_given(self.targets),
        )
        # These two must stay lists, since the ranker takes a plain text for a file's name.
        options = Options(
            candidates=_given(self.candidates) or None,
            block=_given(self.block),
            top=self.top,
            new_only=self.new_only,
            subtypes=self.subtypes,
            evidence=self.evidence,
            investigational=self.investigational,
            filters=filters,
            sort=self.sort,
            by_mechanism=self.by_mechanism,
            all_relatives=self.all_relatives,
        )
        asked = self.model_dump_json(exclude_defaults=True, exclude={"genes", "format"})
        return Request(diseases, genes, drugs, options, command=f"kgsparql serve: {asked}")
