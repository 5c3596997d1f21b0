// Draws evidence as boxes and lines. Text enters the page only through text nodes.

const phone = matchMedia("screen and (max-width: 700px)");
const ROW = 52;

// Each lane's left and right edge, in percent of the width.
const LANES = {
  wide: { drug: [0, 15], near: [24, 46], between: [34, 66], far: [54, 76], disease: [85, 100] },
  narrow: { drug: [0, 7], near: [14, 46], between: [22, 78], far: [54, 86], disease: [93, 100] },
};

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function makeSvg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

function coloured(element, group) {
  element.style.setProperty("--colour", group.colour);
  return element;
}

// Direct links and lone intermediates get rows of their own above the pairs of intermediates,
// so that no line has to pass behind a box.
function place(nodes, links) {
  const inLane = (lane) => nodes.filter((node) => node.lane === lane);
  const direct = links.some((link) => link.left.lane === "drug" && link.right.lane === "disease");
  const top = direct ? 0.5 : 0;
  const between = inLane("between").length;
  const paired = Math.max(inLane("near").length, inLane("far").length);
  const used = top + between + paired;
  const rows = Math.max(used, inLane("drug").length * (phone.matches ? 2.7 : 1.3), 2);
  const margin = (rows - used) / 2;
  const y = new Map();
  const spread = (lane, start, length) =>
    inLane(lane).forEach((node, i, all) => y.set(node, (start + (length * (i + 0.5)) / all.length) * ROW));
  spread("drug", 0, rows);
  spread("disease", 0, rows);
  spread("between", margin + top, between);
  spread("near", margin + top + between, paired);
  spread("far", margin + top + between, paired);
  return { y, height: rows * ROW, directY: (margin + top / 2) * ROW };
}

function route({ left, right }, lanes, { y, directY }) {
  const [from, to] = [y.get(left), y.get(right)];
  const bend = (x1, x2, y1, y2) => `H${x1} C${(x1 + x2) / 2} ${y1} ${(x1 + x2) / 2} ${y2} ${x2} ${y2}`;
  const leave = (end) => bend(lanes.drug[1], lanes.near[0], from, end);
  const arrive = (start) => bend(lanes.far[1], lanes.disease[0], start, to);
  let middle = bend(lanes.near[1], lanes.far[0], from, to);
  if (left.lane === "drug") middle = right.lane === "disease" ? leave(directY) + arrive(directY) : leave(to);
  else if (right.lane === "disease") middle = arrive(from);
  return `M${lanes[left.lane][1]} ${from} ${middle} H${lanes[right.lane][0]}`;
}

function drawLink(link, lanes, places) {
  const kinds = [link.weight ? "" : "precedent", link.left.hub || link.right.hub ? "hub" : ""];
  const sources = `${link.weight} source${link.weight === 1 ? "" : "s"}`;
  return makeSvg(
    "path",
    { d: route(link, lanes, places), class: kinds.join(" "), "stroke-width": Math.min(1.2 * link.weight, 7) || 1.2 },
    makeSvg("title", {}, link.weight ? `${link.label} (${sources})` : "Precedent"),
  );
}

function drawNode(node, lanes, places) {
  const end = node.lane === "drug" || node.lane === "disease";
  const box = make(
    "div",
    { className: `node ${end ? "end" : ""} ${node.hub ? "hub" : ""}`, title: `${node.concept.name}\n${node.caption || node.group.name}` },
    make("span", {}, node.concept.name),
    make("small", {}, node.caption),
  );
  const [left, right] = lanes[node.lane];
  Object.assign(box.style, { left: `${left}%`, width: `${right - left}%`, top: `${places.y.get(node)}px` });
  return coloured(box, node.group);
}

function legend(nodes, links) {
  const middle = nodes.filter((node) => node.lane !== "drug" && node.lane !== "disease");
  const groups = [...new Set(middle.map((node) => node.group))];
  const notes = [
    links.some((link) => link.weight) && "Thicker lines have more sources.",
    links.some((link) => !link.weight) && "Dashed lines stand for precedents.",
    middle.some((node) => node.hub) && "Pale boxes are linked to many drugs and diseases, so they say less.",
  ];
  return make(
    "figcaption",
    {},
    make("p", { className: "legend" }, ...groups.map((group) => coloured(make("span", {}, group.name), group))),
    notes.filter(Boolean).join(" "),
  );
}

// One network for several drugs, each given as its list of pieces of evidence.
function drawNetwork(drugs) {
  const all = drugs.flat().flatMap((piece) => piece.links);
  const links = [...new Map(all.map((link) => [link.key, link])).values()];
  if (!links.length) return "";
  const nodes = [...new Set(links.flatMap((link) => [link.left, link.right]))];
  const lanes = phone.matches ? LANES.narrow : LANES.wide;
  const places = place(nodes, links);
  const lines = new Map(links.map((link) => [link.key, drawLink(link, lanes, places)]));
  const boxes = nodes.map((node) => {
    const box = drawNode(node, lanes, places);
    const through = drugs.flat().filter((piece) => piece.links.some((link) => link.left === node));
    const light = (on) =>
      through.forEach((piece) => piece.links.forEach((link) => lines.get(link.key).classList.toggle("lit", on)));
    box.addEventListener("pointerenter", () => light(true));
    box.addEventListener("pointerleave", () => light(false));
    return box;
  });
  const frame = { viewBox: `0 0 100 ${places.height}`, preserveAspectRatio: "none", "aria-hidden": true };
  const network = make("div", { className: "network" }, makeSvg("svg", frame, ...lines.values()), ...boxes);
  network.style.height = `${places.height}px`;
  return make("figure", {}, network, legend(nodes, links));
}

