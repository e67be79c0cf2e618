const one = (selector, root = document) => root.querySelector(selector);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const search = one("input[type=search]");
const boxes = all("#filters input");
const links = all("#index a");
const menu = one("#menu");

// Searching

// What a part of the page says itself, and the shared types that it refers to.
function read(part) {
  const lines = all(".text, .rules", part).map((line) => ({
    text: (line.matches(".rules") ? (line.textContent.match(/"[^"]*"/g) ?? []).join(" ") : line.textContent).toLowerCase(),
    field: line.closest("li")?.firstElementChild.textContent,
  }));
  return { lines, types: all("[data-type]", part).map((stub) => stub.dataset.type) };
}

const types = new Map(all("#types details[id]").map((type) => [type.id, read(type)]));
const entries = all("article").map((article) => {
  const own = read(article);
  const reached = new Set(own.types);
  for (const id of reached) types.get(id).types.forEach((inner) => reached.add(inner));
  return {
    article,
    link: links.find((link) => link.hash === `#${article.id}`),
    facets: article.dataset.facets.split(" "),
    parts: [own, ...[...reached].map((id) => types.get(id))],
  };
});

// The filters' own names work as words too.
const FACET_WORDS = new Map(Object.entries({ reads: "reads", writes: "writes", destroys: "destroys", confirm: "confirm", confirms: "confirm", confirmation: "confirm" }));

function filter() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const chosen = boxes.filter((box) => box.checked).map((box) => box.value);
  // A shared type is searched once, however many tools have it.
  const finders = words.map((word) => {
    const known = new Map();
    const within = (part) => {
      if (!known.has(part)) known.set(part, part.lines.find((line) => line.text.includes(word)));
      return known.get(part);
    };
    return (entry) => (entry.facets.includes(FACET_WORDS.get(word)) ? {} : entry.parts.values().map(within).find(Boolean));
  });
  for (const entry of entries) {
    const hits = finders.map((find) => find(entry));
    entry.article.hidden = entry.link.hidden = !hits.every(Boolean) || !chosen.every((facet) => entry.facets.includes(facet));
    one(".found", entry.article)?.remove();
    const fields = [...new Set(hits.map((hit) => hit?.field).filter(Boolean))];
    if (fields.length > 0 && !entry.article.hidden) {
      const note = Object.assign(document.createElement("p"), { className: "found", textContent: `Found in the field ${fields.join(", ")}` });
      one("header", entry.article).after(note);
    }
  }
  for (const section of all("section")) section.hidden = !one(":scope > :is(article, a):not([hidden])", section);
  const isFiltered = words.length + chosen.length > 0;
  for (const part of all("#overview, #types, #index > a")) part.hidden = isFiltered;
  const shown = entries.filter(({ article }) => !article.hidden).length;
  one("#nothing").hidden = shown > 0;
  one("#count").textContent = `${isFiltered ? `${shown} of ` : ""}${entries.length} item${entries.length === 1 ? "" : "s"}`;
  setTabStop(links.find((link) => !link.hidden));
  return isFiltered;
}

// Keeping the reader's place

let isFiltered = filter();
// Where to go when the search is cleared: where it began, or the result that was read since.
let place;

function placeNow() {
  const part = all("#overview, article, #types").find((part) => part.getBoundingClientRect().bottom > 100);
  return part && { part, top: part.getBoundingClientRect().top };
}

function onFilter() {
  if (!isFiltered || scrollY > 0) place = placeNow();
  isFiltered = filter();
  scrollTo(0, 0);
  if (!isFiltered && place) scrollBy(0, place.part.getBoundingClientRect().top - place.top);
}

function goToAddress() {
  const target = document.getElementById(location.hash.slice(1));
  if (!target) return scrollTo(0, 0);
  if (target.closest("[hidden]")) {
    search.value = "";
    boxes.forEach((box) => (box.checked = false));
    isFiltered = filter();
  }
  if (target.matches("details")) target.open = true;
  target.scrollIntoView();
  target.focus({ preventScroll: true });
  place = { part: target, top: target.getBoundingClientRect().top };
  links.forEach((link) => (link.ariaCurrent = link.hash === location.hash ? "location" : null));
}

// The browser's own positions were measured under another filter.
history.scrollRestoration = "manual";
addEventListener("hashchange", goToAddress);
if (location.hash) goToAddress();
[search, ...boxes].forEach((control) => control.addEventListener("input", onFilter));

// The keyboard. The index is one stop for Tab, and the arrows move within it.

function setTabStop(stop) {
  links.forEach((link) => (link.tabIndex = link === stop ? 0 : -1));
}

addEventListener("keydown", (event) => {
  const shown = links.filter((link) => !link.hidden);
  const at = shown.indexOf(event.target);
  const next = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: shown.length - 1 }[event.key];
  if (event.key === "/" && event.target !== search) {
    search.focus();
  } else if ((at >= 0 || (event.target === search && event.key === "ArrowDown")) && shown[next]) {
    setTabStop(shown[next]);
    shown[next].focus();
  } else {
    return;
  }
  event.preventDefault();
});

// Buttons and trees

async function copy(button) {
  const source = one("pre, code", button.parentElement);
  try {
    await navigator.clipboard.writeText(source.textContent);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 1500);
  } catch {
    // A page on plain HTTP has no clipboard.
    getSelection().selectAllChildren(source);
  }
}

addEventListener("click", ({ target }) => {
  if (target.matches(".copyable button")) copy(target);
  if (target === menu) menu.ariaExpanded = menu.ariaExpanded === "false";
  if (target.closest("#index a")) menu.ariaExpanded = false;
});

// A shared type is on the page once, and is copied to wherever it is unfolded.
document.addEventListener(
  "toggle",
  ({ target }) => {
    const link = target.matches("[data-type][open]") && one(":scope > a", target);
    if (!link) return;
    const fields = one(".fields", document.getElementById(target.dataset.type)).cloneNode(true);
    all("[open]", fields).forEach((inner) => (inner.open = false));
    link.replaceWith(fields);
  },
  true,
);
