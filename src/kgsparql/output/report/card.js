// The card that opens under a row: its evidence, alone or beside that of other rows.

const MOST_COMPARED = 3;
// How many of each row's paths, and how many of its precedents, a comparison has room for.
const COMPARED_PIECES = 3;

// What the evidence in favour of several rows has in common, in words and as a network.
function compare(evidence) {
  const best = (pieces, isPath) => pieces.filter((p) => p.supports && Boolean(p.isPath) === isPath).slice(0, COMPARED_PIECES);
  const boxes = merge(evidence.map(({ pieces }) => [...best(pieces, true), ...best(pieces, false)]));
  const common = boxes.filter((box) => box.rows.size > 1 && !box.isEnd).map((box) => box.node);
  const shared = new Set(common.map((node) => node.iri));
  const summary = make("p", { className: "in-common" }, common.length
    ? `Shared by the strongest evidence of ${evidence.length > 2 ? "two or more" : "both"}: ${listed(common.map((node) => node.name))}.`
    : "Their strongest evidence shares no concept.");
  return { shared, drawn: [summary, boxes.length && drawNetwork(boxes, shared)] };
}

function comparer(rows, candidates, choose) {
  const field = make("input", { id: "compare", type: "search", placeholder: "Compare with…", autocomplete: "off" });
  field.setAttribute("aria-label", "Compare with another");
  const box = make("div", { className: "combobox" }, field);
  const lookUp = (text) => candidates
    .filter((row) => !rows.includes(row))
    .filter(TESTS.search(text))
    .slice(0, 8)
    .map((row) => ({ row, name: row.name, detail: `rank ${thousands(row.values.rank)}` }));
  suggesting(field, lookUp, ({ row }) => choose([...rows, row]));
  return box;
}

// `choose(rows)` opens the card anew with other rows.
function drawCard(rows, evidence, candidates, choose) {
  const isAlone = rows.length === 1;
  const { shared, drawn } = isAlone ? { shared: new Set(), drawn: [] } : compare(evidence);
  const mayGrow = rows.length < Math.min(MOST_COMPARED, candidates.length);
  const heading = (row) => make("div", { className: "heading compared" },
    make("h4", {}, row.name),
    row !== rows[0] && button(`Remove ${row.name}`, () => choose(rows.filter((other) => other !== row))));
  return make("div", { className: "card" },
    make("div", { className: "heading" },
      make("h3", { tabIndex: -1 }, isAlone ? "What the score rests on" : `${listed(rows.map((row) => row.name))} compared`),
      mayGrow && comparer(rows, candidates, choose)),
    ...drawn,
    ...rows.flatMap((row, i) => [!isAlone && heading(row), ...drawEvidence(row, evidence[i], shared)]));
}

function drawWaiting() {
  const card = make("div", { className: "card waiting" }, "Weighing the evidence…");
  card.setAttribute("role", "status");
  return card;
}

function drawFailure(error, retry) {
  const card = make("div", { className: "card heading" },
    make("span", {}, `The evidence could not be shown. ${error.message}`), button("Try again", retry));
  card.setAttribute("role", "alert");
  return card;
}

