"""Labels that a graph may hold, and that no format may act on."""

DRUG = "</script><img src=x onerror=\"document.title='taken'\">"
GENE = '=1+1 <b>$x^{$</b> \x1b[2J\u202e, "β"\t@'
DISEASE = "</title><script>document.title='taken'</script>"
GENE_IRI = "javascript:document.title='taken'//"
FORMULA = "=HYPERLINK(A1)"
