// Draws the evidence of several rows as one network, in which each concept has one box.
// Boxes sit in a grid of equal cells and lines are drawn in the grid's units, so nothing is
// measured, and a box grows with its text on any screen and on paper.

// The share of a cell's width that is left free, on each side, for lines to bend in.
const GUTTER = 0.11;

function reaches(from, to) {
  return from === to || [...from.next.keys()].some((box) => reaches(box, to));
}

// Joins the chains of each row into boxes that know their neighbours and the rows that use them.
function merge(chainsOfRows) {
  const boxes = new Map();
  chainsOfRows.forEach((chains, row) => {
    for (const chain of chains) {
      const stops = chain.nodes.map((node, i) => {
        if (!boxes.has(node.iri)) boxes.set(node.iri, { node, next: new Map(), rows: new Set() });
        const box = boxes.get(node.iri);
        box.rows.add(row);
        box.isEnd ||= i === 0 || i === chain.links.length;
        return box;
      });
      chain.links.forEach((link, i) => {
        // Two chains may pass the same concepts in opposite orders.
        const [left, right] = reaches(stops[i + 1], stops[i]) ? [stops[i + 1], stops[i]] : stops.slice(i);
        if (left !== right) left.next.set(right, link);
      });
    }
  });
  return [...boxes.values()];
}

// Gives each box a column and a height. A line that skips a column gets an empty cell in it, so
// that it never passes behind a box and seems to touch it.
function layOut(boxes) {
  const push = (box, column) => {
    if (box.column >= column) return;
    box.column = column;
    for (const next of box.next.keys()) push(next, column + 1);
  };
  boxes.forEach((box) => push(box, 0));
  const cells = [...boxes];
  const lines = boxes.flatMap((left) => [...left.next].map(([right, link]) => {
    const between = Array.from({ length: right.column - left.column - 1 }, (_, i) => ({ column: left.column + 1 + i }));
    cells.push(...between);
    const stops = [left, ...between, right];
    stops.slice(1).forEach((cell, i) => (cell.before ??= []).push(stops[i]));
    return { stops, link };
  }));
  const width = Math.max(...cells.map((cell) => cell.column)) + 1;
  const columns = Array.from({ length: width }, (_, i) => cells.filter((cell) => cell.column === i));
  const height = Math.max(...columns.map((column) => column.length));
  const pull = ({ before = [] }) => before.reduce((sum, cell) => sum + cell.row, 0) / (before.length || 1);
  for (const column of columns) {
    column.sort((a, b) => pull(a) - pull(b));
    column.forEach((cell, i) => (cell.row = Math.floor(((i + 0.5) * height) / column.length)));
  }
  return { lines, width, height };
}

function makeSvg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

function drawLine({ stops, link }) {
  const bends = stops.slice(1).map((cell, i) => {
    const [x, from, to] = [cell.column, stops[i].row + 0.5, cell.row + 0.5];
    return `H${x - GUTTER} C${x} ${from} ${x} ${to} ${x + GUTTER} ${to}`;
  });
  const d = `M${stops[0].column + 0.5} ${stops[0].row + 0.5} ${bends.join(" ")}`;
  return makeSvg("path", { d, class: link.kind }, makeSvg("title", {}, link.label));
}

// `shared` holds the IRIs of the concepts to mark as shared.
function drawNode(node, isEnd, shared) {
  const kind = isEnd ? "end" : shared.has(node.iri) ? "shared" : node.hub ? "hub" : "";
  const box = make("span", { className: `node ${kind}`, title: node.group },
    isEnd ? node.name : linked(node.name, node.address), kind === "shared" && make("small", {}, "shared"));
  box.style.setProperty("--colour", node.colour);
  return box;
}

function drawNetwork(boxes, shared) {
  const { lines, width, height } = layOut(boxes);
  const frame = { viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: "none", "aria-hidden": true };
  const grid = make("div", { className: "network" }, makeSvg("svg", frame, ...lines.map(drawLine)));
  const letters = Math.max(...boxes.flatMap((box) => box.node.name.split(/[\s-]/)).map((word) => word.length));
  const sizes = { columns: width, rows: height, letters: Math.min(letters, 18), gutter: `${100 * GUTTER}%` };
  for (const [name, size] of Object.entries(sizes)) grid.style.setProperty(`--${name}`, size);
  for (const box of boxes) {
    const element = drawNode(box.node, box.isEnd, shared);
    element.style.gridArea = `${box.row + 1} / ${box.column + 1}`;
    grid.append(element);
  }
  return make("figure", {}, make("div", { className: "wide", tabIndex: 0 }, grid),
    make("figcaption", {}, "The strongest evidence in favour of each. A dashed line is a likeness, and no statement of the graph."));
}

