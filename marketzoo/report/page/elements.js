// Building blocks. Text only ever enters the page as text nodes, so nothing in a record is read as markup.
"use strict";

const COLOURS = 10;
const ROWS_AT_A_TIME = 200;
const NOTHING = "–";

/** An attribute that is a function listens for the event of its name. Children may be nested, or null. */
function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value != null && value !== false) node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) {
    if (child != null && child !== false && child !== "") node.append(child);
  }
  return node;
}

const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function refill(node, ...children) {
  node.replaceChildren();
  return filled(node, {}, children);
}

const colourOf = (place) => `var(--colour-${place % COLOURS})`;
const swatch = (colour) => html("span", { class: "swatch", style: `background: ${colour}` });
const muted = (...text) => html("span", { class: "muted" }, text);
const hint = (...text) => html("p", { class: "hint" }, text);
const notice = (...text) => html("p", { class: "notice" }, text);
const button = (text, click, attributes) => html("button", { type: "button", click, ...attributes }, text);
const card = (title, ...contents) => html("section", { class: "card" }, html("h2", {}, title), contents);
const spaced = (name) => name.replaceAll("_", " ");
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const isNested = (value) => typeof value === "object" && value !== null;
const isObject = (value) => isNested(value) && !Array.isArray(value);
const pathName = (path) => spaced(path.join(" › "));
const clamped = (value, low, high) => Math.max(low, Math.min(high, value));
const sum = (values) => values.reduce((total, value) => total + value, 0);

/** Whole numbers from a hundred, two decimals from one, and three digits below that. */
function figure(value, unit = "", signed = false) {
  if (value == null) return NOTHING;
  const size = Math.abs(value);
  const decimals = size >= 100 ? 0 : 2;
  const digits =
    size > 0 && size < (unit ? 0.1 : 1)
      ? { maximumSignificantDigits: 3 }
      : { minimumFractionDigits: unit && size ? decimals : 0, maximumFractionDigits: decimals };
  const sign = value < 0 ? "−" : signed && value > 0 ? "+" : "";
  const text = size.toLocaleString("en", digits);
  return sign + (unit.length > 1 ? `${text} ${unit}` : unit + text);
}

/** A figure that keeps its exact value, for CSV. A cell's further figures each have a `name`. */
const number = (value, unit, { signed, name, text = figure(value, unit, signed) } = {}) =>
  value == null ? NOTHING : html("data", { value, "data-unit": unit, "data-name": name }, text);

const dollars = (cost) => (cost == null ? "unknown" : number(cost, "$"));

/** Adds items to `list` a batch at a time, and gives the button that adds the next. `state` counts its clicks. */
function batched(list, items, draw, state = {}, first = ROWS_AT_A_TIME) {
  let shown = 0;
  const more = button("", () => show((state.batches = (state.batches ?? 0) + 1)), { class: "more" });
  function show(batches = 0) {
    const batch = items.slice(shown, first + batches * ROWS_AT_A_TIME);
    filled(list, {}, batch.map((item, place) => draw(item, items[shown + place - 1])));
    shown += batch.length;
    more.hidden = shown === items.length;
    more.textContent = `Show more (${figure(items.length - shown)} left)`;
  }
  show(state.batches);
  return more;
}

/** A labelled menu of [value, text] pairs. */
function menu(label, choices, chosen, choose) {
  const options = choices.map(([value, text]) =>
    html("option", { value, selected: String(value) === String(chosen) }, text),
  );
  const attributes = { name: label, "aria-label": label, change: (event) => choose(event.target.value) };
  return html("label", {}, label, html("select", attributes, options));
}

/** A section whose contents are built when it is first opened. `name` tells it from others of its title. */
function folded(title, build, open = false, name = "") {
  const state = kept(["fold", title.textContent ?? title, name]);
  const summary = html("summary", { click: () => (state.open = !details.open) }, title);
  const details = html("details", { open: state.open ?? open }, summary);
  const show = () => details.open && details.children.length === 1 && filled(details, {}, [build()]);
  details.addEventListener("toggle", show);
  show();
  return details;
}

/** Calls `fit` with the node's width whenever that changes. `refitAll` does so without waiting. */
function fitted(node, fit) {
  let width = 0;
  function refit() {
    if (node.clientWidth && node.clientWidth !== width) fit((width = node.clientWidth));
  }
  new ResizeObserver(() => requestAnimationFrame(refit)).observe(node); // fitting may change its height
  return filled(node, { refit, "data-fitted": "" }, []);
}

function refitAll() {
  for (const node of document.querySelectorAll("[data-fitted]")) node.dispatchEvent(new Event("refit"));
}
