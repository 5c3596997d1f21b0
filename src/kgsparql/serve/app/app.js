// What every page of the app does: suggest names, show that it is waiting, and follow a start.

const POLL_MILLISECONDS = 1000;
const SLOW_FOR_A_DRUG = "A drug is scored against every disease, which can take minutes.";
const progress = document.getElementById("progress");

// The server's reply. A failure becomes an error whose message says what to do.
async function ask(address, options) {
  const reply = await fetch(address, options).catch(() => {
    throw new Error("The server didn't answer. Check that it is still running.");
  });
  if (reply.ok) return reply;
  const body = await reply.json().catch(() => ({}));
  throw new Error(body.error?.message ?? `The server answered with status ${reply.status}.`);
}

function announce(text, className = "working") {
  Object.assign(progress, { textContent: text, className });
}

async function suggestions(text) {
  // Without suggestions, the name can still be typed in full.
  const found = await ask(`/api/suggest?${new URLSearchParams({ q: text })}`).then((reply) => reply.json(), () => []);
  return found.map((item) => ({ ...item, detail: item.synonym ? `${item.kind}, also “${item.synonym}”` : item.kind }));
}

async function followStart(page) {
  try {
    const { state, stage, done, total, seconds } = await (await ask("/api/status")).json();
    if (state !== page.dataset.state) return location.reload();
    announce("");
    if (state === "starting") {
      const bar = page.querySelector("progress");
      if (total) Object.assign(bar, { max: total, value: done ?? 0 });
      else bar.removeAttribute("value");
      document.getElementById("stage").textContent = total ? `${stage}: ${done ?? 0} of ${total}` : stage;
      document.getElementById("elapsed").textContent = `${Math.round(seconds)} s so far`;
    }
  } catch (error) {
    announce(error.message, "failed");
  }
  setTimeout(followStart, POLL_MILLISECONDS, page);
}

const searchBox = document.getElementById("q");
if (searchBox) {
  suggesting(searchBox, suggestions, ({ kind, identifier, name }) => {
    searchBox.value = name;
    announce(`Ranking for ${name}… ${kind === "drug" ? SLOW_FOR_A_DRUG : ""}`);
    location.assign(`/rank?${new URLSearchParams({ [kind]: identifier })}`);
  });
}
for (const form of document.querySelectorAll("form[action]")) {
  form.addEventListener("submit", () => announce(`Ranking… ${form.elements.q ? SLOW_FOR_A_DRUG : ""}`));
}
for (const field of document.querySelectorAll("input[data-limit]")) {
  field.addEventListener("change", () => {
    const isTooLarge = [...field.files].reduce((sum, file) => sum + file.size, 0) > Number(field.dataset.limit);
    field.setCustomValidity(isTooLarge ? "That is too large. Keep only the significant rows." : "");
    field.reportValidity();
  });
}
progress.addEventListener("click", () => progress.className === "failed" && announce(""));
// The Back button may bring the page back just as it was left.
addEventListener("pageshow", () => announce(""));
const starting = document.getElementById("starting");
if (starting) followStart(starting);

