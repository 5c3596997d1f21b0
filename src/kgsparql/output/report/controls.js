// Joins a page's controls to its lists, and keeps what is on screen in the URL.

function showRemovals(list, changed) {
  const chip = ({ field, words, rows }) => {
    const clear = () => {
      unset(field);
      changed();
      list.form.elements.search.focus();
    };
    const element = button(`${words} (removed ${thousands(rows.length)})`, clear, "chip");
    element.title = "Remove this filter";
    return element;
  };
  document.getElementById("filtered").replaceChildren(...list.removals.map(chip));
}

function showOrder(list, order) {
  for (const heading of list.section.querySelectorAll("[data-sort]")) {
    const direction = order.startsWith("-") ? "descending" : "ascending";
    const isUsed = heading.dataset.sort.replace("-", "") === order.replace("-", "");
    heading.parentElement.setAttribute("aria-sort", isUsed ? direction : "none");
  }
}

function writeAddress(form, list) {
  const state = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  if (list.showsAll) state.set("all", "1");
  for (const row of list.chosen) state.append("open", row.id);
  history.replaceState(null, "", state.size ? `#${state}` : location.href.split("#")[0]);
}

function start(makeHost) {
  const data = JSON.parse(document.getElementById("data").textContent);
  const form = document.getElementById("filters");
  if (!form) return;
  const host = makeHost(data);
  const lists = data.lists.map((_, number) => new Shortlist(data, number, host, form, changed));
  const current = () => lists.find((list) => list.id === form.elements.list?.value) ?? lists[0];

  function refresh() {
    const list = current();
    for (const part of document.querySelectorAll("[data-list]")) part.hidden = part.dataset.list !== list.id;
    list.refresh();
    showRemovals(list, changed);
    showOrder(list, form.elements.sort.value);
    for (const count of document.querySelectorAll(".saved")) count.textContent = counted(list.kept.length, "row");
  }

  function changed() {
    refresh();
    writeAddress(form, current());
  }

  function readAddress() {
    const state = new URLSearchParams(location.hash.slice(1));
    for (const field of [...form.elements].filter((field) => field.name)) {
      if (field.type === "checkbox") field.checked = state.getAll(field.name).includes(field.value);
      else field.value = state.get(field.name) ?? "";
      if (field.selectedIndex === -1) field.selectedIndex = 0;
    }
    const list = current();
    const opened = state.getAll("open").map((id) => list.scored.find((row) => row.id === id)).filter(Boolean);
    list.chosen = [];
    list.showsAll = state.has("all");
    refresh();
    if (!opened.length) return list.all.length === 1 && list.scored.length && list.choose(list.scored);
    list.showsAll ||= !opened[0].element.isConnected;
    list.choose(opened.slice(0, MOST_COMPARED));
    opened[0].element.scrollIntoView();
  }

  for (const heading of document.querySelectorAll("[data-sort]")) {
    heading.addEventListener("click", () => {
      const order = heading.dataset.sort;
      const reverse = order.startsWith("-") ? order.slice(1) : `-${order}`;
      form.elements.sort.value = form.elements.sort.value === order ? reverse : order;
      changed();
    });
  }
  for (const saver of document.querySelectorAll("[data-save]")) {
    saver.addEventListener("click", () => host.save(current(), saver));
  }
  const offer = (field, key) => {
    const names = new Set(lists.flatMap((list) => list.all.flatMap((row) => row[key])));
    field.list.replaceChildren(...[...names].sort(collator.compare).map((name) => new Option(name)));
  };
  for (const [name, key] of [["target", "targets"], ["through", "passes"]]) {
    form.elements[name]?.addEventListener("focus", (event) => offer(event.target, key), { once: true });
  }
  const narrow = document.getElementById("narrow");
  narrow.addEventListener("click", () => {
    narrow.setAttribute("aria-expanded", !document.getElementById("fields").toggleAttribute("hidden"));
  });
  for (const field of form.elements) field.addEventListener("input", changed);
  form.addEventListener("submit", (event) => event.preventDefault());
  addEventListener("hashchange", readAddress);

  // A phone shows the first drugs without scrolling. Paper can't be unfolded.
  const details = document.querySelectorAll(".confidence details");
  if (matchMedia("(max-width: 700px)").matches) details.forEach((more) => (more.open = false));
  addEventListener("beforeprint", () => details.forEach((more) => (more.open = true)));
  document.body.classList.add("ready");
  readAddress();
}

