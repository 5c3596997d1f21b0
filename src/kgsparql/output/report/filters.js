// The filters of the form in `filters.html`. As on the command line, a drug for which the graph
// lacks a fact fails a filter that asks for it, and passes one that excludes by it.

const hasClass = (row, code) => row.atc.some((own) => own.startsWith(code));
const flagged = (flag) => (value) => (row) => row.flags.includes(flag) === (value === "only");

// For each field of the form, a function from its value to a test of a row.
const TESTS = {
  search: (text) => (row) => row.names.some((name) => folded(name).includes(folded(text))),
  target: (text) => {
    const genes = text.split(/[,;]/).map(folded);
    return (row) => row.targets.some((gene) => genes.includes(folded(gene)));
  },
  through: (text, rows) => {
    const wanted = folded(text);
    // A whole name means that concept alone: "AVP" must not bring in AVPR2.
    const isWhole = rows.some((row) => row.passes.some((name) => folded(name) === wanted));
    return (row) => row.passes.some((name) => (isWhole ? folded(name) === wanted : folded(name).includes(wanted)));
  },
  route: (route) => (row) => row.routes.includes(route),
  atc: (code) => (row) => hasClass(row, code),
  not_atc: (code) => (row) => !hasClass(row, code),
  approval: (value) => (row) => row.approved === (value === "approved"),
  since: (year) => (row) => row.year !== null && row.year >= Number(year),
  until: (year) => (row) => (row.year ?? (row.before ?? Infinity) - 1) <= Number(year),
  withdrawn: flagged("withdrawn"),
  known: flagged("known"),
  tried: flagged("trial"),
  warning: flagged("warning"),
  thin: flagged("thin"),
  weak: flagged("weak"),
};

function isSet(field) {
  return field.type === "checkbox" ? field.checked : field.value.trim() !== "";
}

function inWords(field) {
  if (field.type === "checkbox") return field.dataset.words;
  return `${field.dataset.words}: ${field.selectedOptions?.[0].text ?? field.value.trim()}`;
}

function unset(field) {
  if (field.type === "checkbox") field.checked = false;
  else field.value = "";
}

// Keeps the first row of each mechanism, and tells it which others it stands for.
function oneForEachMechanism(rows) {
  const first = new Map();
  return rows.filter((row) => {
    if (!row.mechanism || !row.opener) return true;
    if (first.has(row.mechanism)) first.get(row.mechanism).alike.push(row);
    else first.set(row.mechanism, row);
    return first.get(row.mechanism) === row;
  });
}

// The rows that the form keeps, and for each field in use how many rows it was first to remove.
function applyFilters(form, rows) {
  for (const row of rows) row.alike = [];
  const used = [...form.elements].filter((field) => field.name in TESTS && isSet(field));
  if (form.elements.mechanism?.checked) used.push(form.elements.mechanism);
  let kept = rows;
  const removals = used.map((field) => {
    const before = kept;
    kept = field.name in TESTS ? kept.filter(TESTS[field.name](field.value.trim(), rows)) : oneForEachMechanism(kept);
    const left = new Set(kept);
    return { field, words: inWords(field), rows: before.filter((row) => !left.has(row)) };
  });
  return { kept, removals };
}

const collator = new Intl.Collator("en", { numeric: true });

// `order` names a value of the rows, after a minus sign if the highest comes first.
function sortedBy(order, rows) {
  if (!order) return rows;
  const [key, sign] = order.startsWith("-") ? [order.slice(1), -1] : [order, 1];
  const compare = (a, b) => (typeof a === "string" ? collator.compare(a, b) : a - b);
  return [...rows].sort(({ values: { [key]: a } }, { values: { [key]: b } }) =>
    (a === null) - (b === null) || sign * compare(a, b));
}

