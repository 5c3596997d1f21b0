// Small helpers for every script. Text enters a page only through text nodes.

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

function button(text, act, className = "button") {
  return make("button", { type: "button", className, onclick: act }, text);
}

function linked(text, address) {
  return address ? make("a", { href: address, target: "_blank", rel: "noreferrer" }, text) : text;
}

function separated(items, separator) {
  return items.filter(Boolean).flatMap((item, i) => (i ? [separator, item] : [item]));
}

const listed = (names) => new Intl.ListFormat("en-GB").format(names);
const thousands = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${thousands(number)} ${noun}${number === 1 ? "" : "s"}`;

// Text as it is compared in a search: case, accents, spaces and dashes don't matter.
const folded = (text) => text.normalize("NFKD").toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

function download(blob, name) {
  const address = URL.createObjectURL(blob);
  make("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}

