// Sorts and filters the ranking, and opens a drug's evidence. The page runs network.js first.

const FIRST_ROWS = 20;
const MOST_COMPARED = 3;

const data = JSON.parse(document.getElementById("data").textContent);
const { words } = data;
const groups = data.groups.map(([name, colour]) => ({ name, colour }));
const concepts = data.concepts.map(([name, link]) => ({ name, link, lower: name.toLowerCase() }));
const nodes = data.nodes.map(([concept, lane, group, hub, caption]) => ({
  concept: concepts[concept], lane, group: groups[group], hub, caption: words[caption],
}));
const statements = data.statements.map(([subject, predicate, object, sources]) => ({
  subject: concepts[subject], predicate: words[predicate], object: concepts[object], sources: words[sources],
}));

function readPiece([fall, summary, via, stated, links]) {
  return {
    fall,
    summary: words[summary],
    via: via.map((number) => concepts[number]),
    statements: stated.map((number) => statements[number]),
    links: links.map(([left, right, weight, label]) => ({
      key: `${left} ${right}`, left: nodes[left], right: nodes[right], weight, label: words[label],
    })),
  };
}

function readRow(element) {
  const [parts, pieces, caveat] = data.rows[element.dataset.row];
  const button = element.querySelector("button");
  const has = (kind) => element.querySelector(`.tag.${kind}`) !== null;
  return {
    element, button, parts,
    caveat: words[caveat],
    pieces: pieces.map(readPiece),
    text: element.cells[1].textContent.toLowerCase(),
    flags: { known: has("known"), thin: has("thin"), warning: has("warning") },
    rank: Number(element.querySelector("b").textContent),
    name: button.textContent,
    score: Number(element.dataset.score),
    shared: Number(element.cells[3].textContent),
    remarks: element.cells[4].textContent.trim(),
  };
}

function linked({ name, link }) {
  return link ? make("a", { href: link }, name) : name;
}

function piecesTable(pieces) {
  const statement = (edge) =>
    make("li", {}, linked(edge.subject), " – ", make("i", {}, edge.predicate), " → ", linked(edge.object), " ",
      make("small", {}, edge.sources && `[${edge.sources}]`));
  const line = (piece) =>
    make("tr", {},
      make("td", {}, piece.summary, make("ul", {}, ...piece.statements.map(statement))),
      make("td", {}, piece.fall));
  const headings = ["Evidence, with its statements and [sources]", "Fall in score without it"];
  const against = pieces.some((piece) => piece.fall.startsWith("-"));
  return make("table", { className: "pieces" },
    against ? make("caption", { className: "hint" }, "Evidence with a fall below zero counts against the drug.") : "",
    make("thead", {}, make("tr", {}, ...headings.map((text) => make("th", {}, text)))),
    make("tbody", {}, ...pieces.map(line)));
}

function details(row) {
  const parts = data.parts.flatMap(([heading, meaning], i) =>
    row.parts[i] ? [make("dt", {}, `${heading}: `, make("b", {}, row.parts[i])), make("dd", {}, meaning)] : []);
  return [
    row.caveat && make("p", { className: "notice" }, row.caveat),
    make("dl", { className: "parts" }, ...parts),
    row.pieces.length ? piecesTable(row.pieces) : make("p", {}, "No single path or precedent is listed for this score."),
  ];
}

const form = document.getElementById("filters");
const choice = form.elements;
const collator = new Intl.Collator("en", { numeric: true });

function filter() {
  const [search, through] = [choice.search, choice.through].map((field) => field.value.trim().toLowerCase());
  // A whole name means that concept alone: "AVP" must not bring in AVPR2.
  const exact = concepts.some((concept) => concept.lower === through);
  const wanted = (concept) => (exact ? concept.lower === through : concept.lower.includes(through));
  return (row) =>
    row.text.includes(search) &&
    (!through || row.pieces.some((piece) => piece.via.some(wanted))) &&
    Object.entries(row.flags).every(([name, has]) => choice[name].value !== (has ? "hide" : "only"));
}

class DiseaseTable {
  constructor(section) {
    this.section = section;
    this.body = section.querySelector(".ranking > tbody");
    this.ranked = [...this.body.rows].map(readRow);
    this.rows = [...this.ranked];
    this.limit = this.rows.length > 1.5 * FIRST_ROWS ? FIRST_ROWS : Infinity;
    this.chosen = [];
    this.panel = make("tr", { className: "panel" });
    this.more = section.querySelector(".count button");
    this.more.addEventListener("click", () => {
      this.limit = Infinity;
      this.refresh();
    });
    for (const button of section.querySelectorAll("[data-sort]")) {
      button.addEventListener("click", () => this.sort(button));
    }
    for (const row of this.rows) {
      row.button.setAttribute("aria-expanded", false);
      row.element.addEventListener("click", (event) => {
        if (!event.target.closest("a")) this.choose(this.chosen[0] === row ? [] : [row]);
      });
    }
  }

  sort(button) {
    const key = button.dataset.sort;
    const heading = button.parentElement;
    const before = heading.getAttribute("aria-sort");
    const ascending = before ? before === "descending" : key !== "score" && key !== "shared";
    for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
    const compare = (a, b) => (typeof a === "number" ? a - b : collator.compare(a, b));
    this.rows = [...this.ranked].sort(
      (a, b) => (a[key] === "") - (b[key] === "") || (ascending ? 1 : -1) * compare(a[key], b[key]),
    );
    this.choose([]);
    for (const row of this.rows) this.body.append(row.element);
    this.refresh();
  }

  refresh() {
    const matching = this.rows.filter(filter());
    const shown = new Set(matching.slice(0, this.limit));
    for (const row of this.rows) row.element.hidden = !shown.has(row);
    if (this.chosen.length && !shown.has(this.chosen[0])) this.choose([]);
    const [found, all] = [matching.length, this.rows.length].map((count) => count.toLocaleString("en"));
    const first = shown.size < matching.length ? `Showing ${shown.size}. ` : "";
    this.section.querySelector(".count span").textContent =
      first + (found === all ? `${all} ranked in all.` : `The filters leave ${found} of ${all}.`);
    this.more.hidden = !first;
    const kept = new Set(matching);
    this.overview(this.ranked.filter((row) => kept.has(row) && row.pieces.length).slice(0, MOST_COMPARED));
  }

  overview(rows) {
    const box = this.section.querySelector(".overview");
    box.hidden = rows.length < 2;
    const names = new Intl.ListFormat("en-GB").format(rows.map((row) => row.name));
    box.replaceChildren(
      make("h4", {}, `The strongest evidence for ${names}`),
      drawNetwork(rows.map((row) => row.pieces.slice(0, 3))),
    );
  }

  choose(rows) {
    const mark = (row, open) => {
      row?.element.classList.toggle("open", open);
      row?.button.setAttribute("aria-expanded", open);
    };
    const top = rows[0]?.element.getBoundingClientRect().top;
    mark(this.chosen[0], false);
    mark(rows[0], true);
    this.chosen = rows;
    if (!rows.length) return this.panel.remove();
    this.panel.replaceChildren(make("td", { colSpan: 5 }, this.card(rows)));
    rows[0].element.after(this.panel);
    // Closing a panel further up would otherwise move the chosen row away from the pointer.
    scrollBy(0, rows[0].element.getBoundingClientRect().top - top);
  }

  card(rows) {
    const others = this.ranked.filter((row) => !rows.includes(row));
    const compare = make("select", { ariaLabel: "Compare with another drug" }, new Option("Compare with…"));
    for (const row of others) compare.add(new Option(`${row.rank}. ${row.name}`));
    compare.hidden = rows.length === MOST_COMPARED || !others.length;
    compare.addEventListener("change", () => this.choose([...rows, others[compare.selectedIndex - 1]]));
    const heading = (row) => {
      const remove = make("button", { type: "button", className: "button", hidden: row === rows[0] }, "Remove");
      remove.addEventListener("click", () => this.choose(rows.filter((other) => other !== row)));
      return make("div", { className: "heading drug" }, make("h4", {}, row.name), remove);
    };
    return make("div", { className: "card" },
      make("div", { className: "heading" }, make("h4", {}, "What the score rests on"), compare),
      drawNetwork(rows.map((row) => row.pieces)),
      ...rows.flatMap((row) => [heading(row), ...details(row)]));
  }
}

const sections = [...document.querySelectorAll(".disease")];
const tables = sections.filter((section) => section.querySelector(".ranking")).map((s) => new DiseaseTable(s));
const rows = tables.flatMap((table) => table.rows);

function refresh() {
  sections.forEach((section, i) => (section.hidden = i !== Number(choice.disease?.value ?? 0)));
  tables.forEach((table) => table.refresh());
  // A printed page has no form, so it says in words what was left out.
  const used = [...form.querySelectorAll("label:not(.whole)")].filter((label) => label.control.value);
  document.getElementById("filtered").textContent = used
    .map((label) => `${label.firstChild.textContent.trim()}: ${label.control.value}.`)
    .join(" ");
}

const passed = new Set(rows.flatMap((row) => row.pieces.flatMap((piece) => piece.via.map((via) => via.name))));
for (const name of [...passed].sort(collator.compare)) choice.through.list.append(new Option(name));
for (const element of document.querySelectorAll(".scripted")) element.hidden = false;
for (const name of ["known", "thin", "warning"]) {
  choice[name].parentElement.hidden = !rows.some((row) => row.flags[name]);
}
form.addEventListener("input", refresh);
form.addEventListener("submit", (event) => event.preventDefault());
phone.addEventListener("change", () => {
  refresh();
  tables.forEach((table) => table.choose(table.chosen));
});
refresh();
if (rows.length === 1) tables[0].choose(rows);
