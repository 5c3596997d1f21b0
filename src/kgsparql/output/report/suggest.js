// Turns a text field into a combobox. `lookUp(text)` gives, or promises, items with a `name` and
// a `detail`; `choose(item)` is called for the one that the user picks.

function suggesting(field, lookUp, choose) {
  const list = make("ul", { className: "suggestions", id: `${field.id}-suggestions`, hidden: true });
  let items = [];
  let active = -1;
  let latest = 0;
  list.setAttribute("role", "listbox");
  list.setAttribute("aria-label", "Suggestions");
  field.setAttribute("role", "combobox");
  field.setAttribute("aria-autocomplete", "list");
  field.setAttribute("aria-controls", list.id);
  field.after(list);

  function highlight(position) {
    active = position;
    [...list.children].forEach((option, i) => option.setAttribute("aria-selected", i === active));
    field.setAttribute("aria-activedescendant", list.children[active]?.id ?? "");
    list.children[active]?.scrollIntoView({ block: "nearest" });
  }

  function show(found) {
    items = found;
    list.replaceChildren(...found.map((item, i) => {
      const option = make("li", { id: `${list.id}-${i}`, onclick: () => pick(item) },
        make("span", {}, item.name), make("small", {}, item.detail));
      option.setAttribute("role", "option");
      return option;
    }));
    list.hidden = !found.length;
    field.setAttribute("aria-expanded", !list.hidden);
    highlight(-1);
  }

  function close() {
    latest += 1;
    show([]);
  }

  function pick(item) {
    close();
    choose(item);
  }

  field.addEventListener("input", async () => {
    const asked = ++latest;
    const text = field.value.trim();
    const found = text ? await lookUp(text) : [];
    // Answers may come in another order than their questions.
    if (asked === latest) show(found);
  });
  field.addEventListener("keydown", (event) => {
    if (!items.length) return;
    if (event.key === "ArrowDown") highlight((active + 1) % items.length);
    else if (event.key === "ArrowUp") highlight((Math.max(active, 0) + items.length - 1) % items.length);
    else if (event.key === "Escape") close();
    // Enter with nothing highlighted submits the field's form, if it has one.
    else if (event.key === "Enter" && (active >= 0 || !field.form)) pick(items[Math.max(active, 0)]);
    else return;
    event.preventDefault();
  });
  field.addEventListener("blur", close);
  // Without this, the field would lose its focus, and close the list, before a click lands.
  list.addEventListener("mousedown", (event) => event.preventDefault());
  close();
}

