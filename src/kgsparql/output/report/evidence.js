// The card that shows what a row's score rests on. `evidence_data.py` writes what this reads.

// Of a long list of paths or precedents, so many are shown at first.
const FIRST_PIECES = 3;

// Gives a function from a row's number to its evidence.
function readEvidence(data) {
  const { words } = data;
  const concept = (number) => {
    const [name, address] = data.concepts[number];
    return linked(name, address);
  };
  const node = (number) => {
    const [iri, name, address, group, hub] = data.nodes[number];
    return { iri, name, address, hub, group: words[group], colour: data.colours[words[group]] };
  };
  const link = (number) => {
    const [label, note, arrow, kind] = data.links[number].map((word) => words[word]);
    return { label, note, arrow, kind };
  };
  const statement = (number) => {
    const [subject, predicate, object, sources] = data.statements[number];
    return make("li", {}, concept(subject), " ", make("i", {}, words[predicate]), " ", concept(object),
      words[sources] && ` (${words[sources]})`);
  };
  const piece = ([fall, summary, supports, isPath, nodes, links, statements, citation, trials]) => ({
    fall,
    supports,
    isPath,
    summary: words[summary],
    nodes: nodes.map(node),
    links: links.map(link),
    statements: statements.map(statement),
    citation: [words[citation], ...trials.map(concept)].filter(Boolean),
  });
  return (number) => {
    const [values, facts, caveat, searches, pieces] = data.rows[number];
    const parts = data.parts.map(([heading, meaning], i) => ({ heading, meaning, value: values[i] }));
    return {
      searches,
      parts: parts.filter((part) => part.value),
      facts: facts.map((fact) => fact.map((word) => words[word])),
      caveat: words[caveat],
      pieces: pieces.map(piece),
    };
  };
}

function drawChain({ nodes, links }, shared) {
  const step = (link) => make("span", { className: `step ${link.kind} ${link.arrow}` },
    make("span", {}, link.label, link.arrow === "backward" && make("span", { className: "spoken" }, " (read backwards)")),
    make("i"), make("small", {}, link.note));
  const room = make("div", { className: "room" }, make("div", { className: "chain" },
    ...nodes.flatMap((node, i) => [drawNode(node, i === 0 || i === links.length, shared), links[i] && step(links[i])])));
  room.style.setProperty("--boxes", nodes.length);
  return room;
}

function weight(fall) {
  if (fall.startsWith("-")) return make("span", { className: "tag warning" }, `Counts against: lowers the score by ${fall.slice(1)}`);
  const little = fall.startsWith("<") || !Number(fall);
  return make("span", { className: "weight" }, little ? "Adds almost nothing to the score" : `Adds ${fall} to the score`);
}

function drawPiece(piece, shared) {
  return make("li", { className: "piece" },
    make("div", { className: "heading" }, make("b", {}, piece.summary), weight(piece.fall)),
    drawChain(piece, shared),
    piece.citation.length && make("p", { className: "citation" }, ...separated(piece.citation, " · ")),
    piece.statements.length && make("details", { className: "statements" },
      make("summary", {}, `${counted(piece.statements.length, "statement")} behind this`),
      make("ul", {}, ...piece.statements)));
}

function drawPieces(pieces, heading, noun, shared) {
  if (!pieces.length) return [];
  const first = pieces.length > 2 * FIRST_PIECES ? FIRST_PIECES : pieces.length;
  const draw = (piece) => drawPiece(piece, shared);
  const list = make("ol", { className: "pieces" }, ...pieces.slice(0, first).map(draw));
  const more = first < pieces.length && button(`Show all ${counted(pieces.length, noun)}`, () => {
    list.append(...pieces.slice(first).map(draw));
    Object.assign(list.children[first], { tabIndex: -1 }).focus();
    more.remove();
  }, "button all-pieces");
  return [make("h4", { className: "kind" }, heading), list, more];
}

function definitions(pairs, className) {
  const stated = pairs.filter(([, value]) => value);
  return stated.length && make("dl", { className },
    ...stated.flatMap(([term, value]) => [make("dt", {}, term), make("dd", {}, value)]));
}

function drawEvidence(row, { parts, facts, caveat, searches, pieces }, shared) {
  const isPale = pieces.some((piece) => piece.nodes.some((node) => node.hub));
  return [
    caveat && make("p", { className: "notice" }, caveat),
    ...drawPieces(pieces.filter((piece) => piece.isPath), "Paths from the drug to the disease", "path", shared),
    ...drawPieces(pieces.filter((piece) => !piece.isPath), "Precedents: related uses on record", "precedent", shared),
    !pieces.length && make("p", {}, "No single path or precedent is listed for this score."),
    isPale && make("p", { className: "hint" }, "A pale box is linked to many drugs and diseases, so it says less."),
    make("p", { className: "searches" }, "Read about this pair: ",
      ...separated(searches.map(([site, address]) => linked(site, address)), " · ")),
    make("details", { className: "about" }, make("summary", {}, `More on ${row.name} and its score`),
      definitions([
        ["Identifier", linked(row.id, row.address)],
        ...facts,
        ...parts.map(({ heading, meaning, value }) => [heading, make("span", {}, make("b", {}, value), ` ${meaning}`)]),
      ], "parts")),
  ].filter(Boolean);
}

