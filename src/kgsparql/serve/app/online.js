// The app's host: it asks the server for evidence and for files, under the page's own question.

start(() => {
  const menu = document.getElementById("save");
  const known = new Map();
  menu.addEventListener("keydown", (event) => event.key === "Escape" && closeMenu());
  addEventListener("click", (event) => menu.contains(event.target) || (menu.open = false));

  function closeMenu() {
    menu.open = false;
    menu.firstElementChild.focus();
  }

  return {
    async evidence(row, list) {
      const address = `/app/evidence${location.search}&${new URLSearchParams({ head: list.id, row: row.id })}`;
      if (!known.has(row)) known.set(row, readEvidence(await (await ask(address)).json()));
      return known.get(row)(0);
    },
    async save(list, saver) {
      const identifiers = (rows) => rows.map((row) => row.id);
      const body = JSON.stringify({
        format: saver.dataset.save,
        head: list.id,
        rows: identifiers(list.kept),
        removed: Object.fromEntries(list.removals.map(({ words, rows }) => [words, identifiers(rows)])),
      });
      closeMenu();
      announce(`Preparing a file of ${counted(list.kept.length, "row")}…`);
      try {
        const options = { method: "POST", body, headers: { "Content-Type": "application/json" } };
        const reply = await ask(`/app/download${location.search}`, options);
        download(await reply.blob(), reply.headers.get("Content-Disposition").match(/filename="(.+)"/)[1]);
        announce("");
      } catch (error) {
        announce(`Nothing was saved. ${error.message}`, "failed");
      }
    },
  };
});
