// One list of the page: the drugs for a disease, or the diseases for a drug.
// `page_data.py` writes the data. The page's `host` supplies evidence and saves files: the report's
// from what it holds (`offline.js`), the app's from its server.

const FIRST_ROWS = 20;
const MOST_NAMED = 8;

// A drug or a disease. The data leave out the facts that it lacks.
function readSubject(data, number) {
  const lacking = { synonyms: [], targets: [], routes: [], atc: [], approved: null, year: null, before: null };
  const subject = { ...lacking, ...data.subjects[number] };
  return { ...subject, names: [subject.name, subject.id, ...subject.synonyms] };
}

function readRow(data, element) {
  const number = Number(element.dataset.row);
  const [subject, flags, ...values] = data.rows[number];
  const facts = readSubject(data, subject);
  return {
    ...facts, number, element, flags,
    opener: element.querySelector("button"),
    passes: [...facts.targets, ...(data.evidence?.passes[number] ?? []).map((word) => data.evidence.words[word])],
    values: { name: facts.name, ...Object.fromEntries(data.values.map((key, i) => [key, values[i]])) },
  };
}

class Shortlist {
  constructor(data, number, host, form, changed) {
    const section = document.querySelectorAll(".list")[number];
    Object.assign(this, { ...data.lists[number], data, section, host, form, changed, chosen: [], showsAll: false });
    this.all = [...section.querySelectorAll("[data-row]")].map((element) => readRow(data, element));
    this.scored = this.all.filter((row) => row.opener);
    this.panel = make("tr", { className: "panel" });
    this.part("more").addEventListener("click", () => this.showAll());
    for (const row of this.scored) {
      row.opener.setAttribute("aria-expanded", false);
      row.element.addEventListener("click", (event) => {
        if (!event.target.closest("a")) this.choose(this.chosen[0] === row ? [] : [row]);
      });
    }
  }

  part(name) {
    return this.section.querySelector(`.${name}`);
  }

  showAll() {
    const next = this.kept[FIRST_ROWS];
    this.showsAll = true;
    this.changed();
    next.opener.focus();
  }

  refresh() {
    const sorted = sortedBy(this.form.elements.sort.value, this.scored);
    ({ kept: this.kept, removals: this.removals } =
      applyFilters(this.form, [...sorted, ...this.all.filter((row) => !row.opener)]));
    const ranked = this.kept.filter((row) => row.opener);
    const isCut = !this.showsAll && ranked.length > 1.5 * FIRST_ROWS;
    const shown = isCut ? ranked.slice(0, FIRST_ROWS) : ranked;
    if (!shown.includes(this.chosen[0])) this.chosen = [];
    // Rows that are not on screen leave the page, which keeps a list of thousands quick.
    this.part("ranking")?.tBodies[0].replaceChildren(
      ...shown.flatMap((row) => (row === this.chosen[0] ? [row.element, this.panel] : [row.element])));
    this.part("ranking")?.toggleAttribute("hidden", !shown.length);
    for (const row of shown) this.mark(row);
    this.part("more").hidden = !isCut;
    this.part("more").textContent = `Show all ${thousands(ranked.length)}`;
    this.part("shown").textContent = ranked.length && this.scored.length > 1
      ? `Showing ${thousands(shown.length)} of ${thousands(ranked.length)}${this.removals.length ? " that match" : ""}.`
      : "";
    this.showUnscored(this.kept.filter((row) => !row.opener));
    this.part("missing").replaceChildren(...this.missing());
  }

  mark(row) {
    const isOpen = row === this.chosen[0];
    row.element.classList.toggle("open", isOpen);
    row.opener.setAttribute("aria-expanded", isOpen);
    row.element.querySelector(".folded")?.remove();
    const names = row.alike.slice(0, MOST_NAMED).map((other) => other.name);
    if (row.alike.length > MOST_NAMED) names.push(`${thousands(row.alike.length - MOST_NAMED)} more`);
    if (names.length) row.element.cells[1].append(make("small", { className: "folded" }, `Acts like ${listed(names)}`));
  }

  showUnscored(rows) {
    const box = this.part("unscored");
    if (!box) return;
    box.hidden = !rows.length;
    box.querySelector("summary span").textContent = thousands(rows.length);
    box.querySelector("tbody").replaceChildren(...rows.map((row) => row.element));
    if (isSet(this.form.elements.search)) box.open = true;
  }

  // The candidates that are not in this list. A very large report keeps no reason for each.
  absentees() {
    const subject = (number) => readSubject(this.data, number);
    if (!this.leftOut) {
      const present = new Set(this.all.map((row) => row.id));
      return this.data.subjects.flatMap(({ id }, number) =>
        present.has(id) ? [] : [{ ...subject(number), why: "left out of this list" }]);
    }
    return this.leftOut.map(([number, reason, rank]) => ({
      ...subject(number),
      why: `left out of this list (${this.data.reasons[reason]})${rank ? `. Its rank is ${thousands(rank)}` : ""}`,
    }));
  }

  // Says what became of the rows that a search can't show, and what to do with an empty list.
  missing() {
    const text = this.form.elements.search.value.trim();
    const filtered = this.removals
      .filter(({ field }) => field.name !== "search")
      .flatMap(({ rows, words }) => rows.map((row) => ({ ...row, why: `hidden by the filter “${words}”` })));
    const absent = text ? [...filtered, ...this.absentees()].filter(TESTS.search(text)) : [];
    const lines = absent.slice(0, MOST_NAMED).map(({ name, why }) => `${name} is ${why}.`);
    if (absent.length > MOST_NAMED) lines.push(`${thousands(absent.length - MOST_NAMED)} more are not shown either.`);
    if (!lines.length && !this.kept.length && this.all.length) {
      lines.push(text
        ? `Nothing here is called “${text}”. Check the spelling, or try another name: it may not have been among the candidates.`
        : "Nothing passes all of these filters. Remove one to see more.");
    }
    return lines.map((line) => make("p", {}, line));
  }

  async choose(rows) {
    const top = rows[0]?.element.getBoundingClientRect().top;
    const focused = document.activeElement;
    const wasInCard = this.panel.contains(focused);
    const show = (card) => this.panel.replaceChildren(make("td", { colSpan: 4 }, card));
    this.chosen = rows;
    show(drawWaiting());
    this.changed();
    if (focused.isConnected) focused.focus({ preventScroll: true });
    if (!this.chosen.length) return;
    // Closing a card further up would otherwise move the chosen row away from the pointer.
    if (top) scrollBy(0, rows[0].element.getBoundingClientRect().top - top);
    const card = await Promise.all(rows.map((row) => this.host.evidence(row, this))).then(
      (evidence) => drawCard(rows, evidence, this.scored, (others) => this.choose(others)),
      (error) => drawFailure(error, () => this.choose(rows)));
    if (this.chosen !== rows) return;
    show(card);
    if (wasInCard) card.querySelector("h3, button").focus({ preventScroll: true });
  }
}

