// The report's host: its file holds the evidence, and each row as a line of CSV.

start((data) => {
  const evidence = readEvidence(data.evidence);
  const [heading, ...lines] = data.csv;
  return {
    evidence: async (row) => evidence(row.number),
    save(list) {
      const text = [heading, ...list.kept.map((row) => lines[row.number]), ""].join("\n");
      // Excel reads UTF-8 only after a byte-order mark.
      download(new Blob(["\ufeff", text], { type: "text/csv" }), "ranking.csv");
    },
  };
});
