import datetime

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgsparql.errors import InputError, UsageError
from kgsparql.tables import GeneCut, TableFile, read_gene_lists
from tests.support import shared
from tests.tables.test_saved_forms import fuzz, workbook

DESEQ2 = """"","baseMean","log2FoldChange","lfcSE","stat","pvalue","padj"
"MTOR",10,0.5,0.1,5,1e-05,0.001
"ACTB",10,3,0.1,1,0.04,0.2
"PKD1",10,-2,0.1,-20,1e-20,1e-18
"LAD1",0,NA,NA,NA,NA,NA
"""


def pasted(content, name="pasted", **options):
    content = content.encode() if isinstance(content, str) else content
    return read_gene_lists(TableFile(name, content=content), **options)


def signs(content, **options):
    (found,) = pasted(content, **options)
    return [(gene.name, gene.direction) for gene in found.genes]


@pytest.mark.parametrize(
    "content",
    [
        "PKD1\nMTOR\n\npkd1\n",
        "Gene symbol\nPKD1\nMTOR\n",
        "PKD1, MTOR",
        "PKD1 MTOR\n",
        "1. PKD1\n2. MTOR\n",
        '"","x"\n"1","PKD1"\n"2","MTOR"\n',
        "ENSG00000008710\tPKD1\nENSG00000198793\tMTOR\n",
    ],
)
def test_plain_lists(content):
    assert signs(content) == [("PKD1", 0), ("MTOR", 0)]


@pytest.mark.parametrize(
    "content",
    [
        DESEQ2,
        DESEQ2.replace('"",', "").replace(",", " "),
        DESEQ2.replace('"",', "").replace(",", "\t"),
        DESEQ2.replace(",", ";").replace(".", ","),
        "genes,logFC,logCPM,PValue,FDR\nMTOR,1,2,1e-4,.01\nPKD1,-1,2,1e-5,.001\nA,1,2,.01,.3\n",
        "ID,Gene.symbol,logFC,P.Value,adj.P.Val\n7_at,PKD1,-1,0,0\n8_at,MTOR,1,0,<0.01\n",
        "Gene,KO_vs_WT.log2FC,KO_vs_WT.padj\nPKD1,-1,0\nMTOR,1,0.01\nA,1,0.5\n",
        "gene,fold change,p value\nPKD1,0.5,0.001\nMTOR,2,0.01\nA,4,0.04\nB,1,0.9\n",
        "gene,direction\nPKD1,Down-regulated\nMTOR,up\n",
        "PKD1\t-2.5\nMTOR\t1\n",
        "PKD1 down\nMTOR up\n",
        "Downregulated genes,Up\nPKD1,MTOR\n",
        workbook(DE=[["Table S2"], [], ["Gene", "logFC"], ["MTOR", 1.5], ["PKD1", -2]]),
    ],
)
def test_results_are_cut_and_keep_their_directions(content):
    assert signs(content) == [("PKD1", -1), ("MTOR", 1)]


def test_the_cut_can_be_changed_and_is_stated():
    assert signs(DESEQ2, cut=GeneCut(adjusted_p=1, log_fold_change=2)) == [
        ("PKD1", -1),
        ("ACTB", 1),
    ]
    (found,) = pasted(DESEQ2, "ko.csv.gz", cut=GeneCut(most=1))
    assert (found.name, found.source, len(found.genes)) == ("ko", "ko.csv.gz", 1)
    assert found.notes == (
        "The table has 4 genes, of which 2 have an adjusted p-value of at most 0.05. "
        "The 1 most significant were kept.",
    )
    with pytest.raises(UsageError):
        GeneCut(adjusted_p=5)


def test_identifiers_survive_what_r_and_pandas_do_to_them():
    (found,) = pasted(",entrez,hgnc_id,ensembl,symbol\n7,5310.0,9008,ENSG00000008710.20,PKD1\n")
    assert found.genes[0].identifiers == ("NCBIGene:5310", "HGNC:9008", "ENSG00000008710", "PKD1")
    assert signs(",logFC\n5310,1\n2475,-0.5\n") == [("NCBIGene:5310", 1), ("NCBIGene:2475", -1)]


def test_a_gene_that_goes_both_ways_has_no_direction():
    assert signs("gene,logFC\nPKD1,1\nPKD1,-1\n") == [("PKD1", 0)]


def test_dates_are_reported(caplog):
    rows = [["PKD1"], ["MTOR"], [datetime.date(2024, 9, 2)], ["1-Mar"], [45537], ["SEPT2"]]
    (found,) = pasted(workbook(genes=rows))
    assert [gene.name for gene in found.genes] == ["PKD1", "MTOR", "SEPT2"]
    assert found.dates == ("2024-09-02", "1-Mar", "45537")
    assert "1-Mar" in caplog.text
    assert signs("symbol,entrez\n2-Sep,4735\n") == [("NCBIGene:4735", 0)]


def test_each_set_sheet_or_contrast_is_one_list():
    def sizes(lists):
        return {found.name: len(found.genes) for found in lists}

    assert sizes(pasted("gene\tmy set\tA\tB\nb\t\tC\t\t\n", "sets.gmt")) == {"gene": 2, "b": 1}
    assert sizes(pasted("a\tna\tA\tB\nb\thttp://x.example\tC\n")) == {"a": 2, "b": 1}
    assert sizes(pasted("contrast,gene\nko,A\nwt,B\n", "de.csv")) == {"de: ko": 1, "de: wt": 1}
    book = TableFile("b", sheets=["x", "y"], content=workbook(x=[["A"], ["B"]], y=[["C"]]))
    assert sizes(read_gene_lists(book)) == {"x": 2, "y": 1}


def test_genes_from_python():
    frame = pd.DataFrame({"log2FoldChange": [2, 1], "padj": [0.01, 0.5]}, index=["PKD1", "MTOR"])
    assert [gene.name for gene in read_gene_lists(frame)[0].genes] == ["PKD1"]
    first, second = (read_gene_lists(list(genes), name=genes)[0] for genes in ("AB", "BA"))
    assert (first.name, first.sha256) == ("AB", second.sha256)
    assert first.sha256 != pasted("A up\nB up\n")[0].sha256


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("gene,padj\nA,0.5\n", "No gene of pasted has an adjusted p-value"),
        ("gene,padj\nA,12\n", "line 2: 'padj' is '12'"),
        ("gene,a_padj,b_padj\nA,0,0\n", "several comparisons"),
        ("gene,statistic\n" + "".join(f"G{n},0.5\n" for n in range(301)), "no column to cut"),
        ("A,0.01\nB,0.5\n", "figures without headings"),
        (",logFC,padj\n2,1,0\n1,1,0\n", "no column of genes"),
        ("a\tna\tA\na\tna\tB\n", "a second set"),
        ("A,-1.5\nB,C\n", "line 2: 'C' is no change"),
        ("PKD1\nLfc\nMTOR\n", "line 2: this reads as a heading"),
        ("2-Sep\n", "only dates"),
        ("gene\n", "names no gene"),
        ("@prefix a: <http://a.example/> . a:b a:c a:d .", "no expression ratios"),
    ],
    ids=lambda value: value[:20],
)
def test_a_doubtful_list_is_refused(content, cause):
    with pytest.raises(InputError, match=cause):
        pasted(content)


def test_the_published_signatures():
    (up,) = read_gene_lists(shared("mirror/lasseignelab/*/*/res/*/p28_signature_UP.csv"))
    assert (len(up.genes), {gene.direction for gene in up.genes}) == (97, {1})
    (malas,) = read_gene_lists(shared("mirror/tkuhn/fair-pkd-nanopubs/*/releases/*.trig"))
    lad1 = next(gene for gene in malas.genes if gene.name == "Lad1")
    assert (len(malas.genes), lad1.direction) == (300, -1)
    assert lad1.identifiers == ("ENSMUSG00000041782", "Lad1")


PIECES = [*',;\t"\n\n -01', "gene", "padj", "pvalue", "FC", "PKD1", "0.01", "up", "NA", "inf", "na"]


@fuzz
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_text_gives_genes_or_a_message(content):
    try:
        assert all(found.genes for found in pasted(content))
    except InputError as error:
        assert "pasted" in str(error)
