// Building blocks. Text only ever enters the page as text nodes, so nothing in a record is read as markup.
"use strict";

const COLOURS = 10;
const ROWS_AT_A_TIME = 200;
const MOST_COLUMNS = 8;
const NOTHING = "–";

/** An attribute that is a function listens for the event of its name. Children may be nested, or null. */
function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value != null && value !== false) node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) {
    if (child != null && child !== false) node.append(child);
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
const card = (title, ...contents) => html("section", { class: "card" }, html("h2", {}, title), contents);
const spaced = (name) => name.replaceAll("_", " ");
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const isNested = (value) => typeof value === "object" && value !== null;
const isObject = (value) => isNested(value) && !Array.isArray(value);
const pathName = (path) => spaced(path.join(" › "));
const topicOf = (name) => name.split(" › ")[0];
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

const dollars = (cost) => (cost == null ? "unknown" : figure(cost, "$"));

/** Adds items to `list` a batch at a time, and gives the button that adds the next. */
function batched(list, items, draw) {
  let shown = 0;
  const button = html("button", { type: "button", class: "more", click: showMore });
  function showMore() {
    const batch = items.slice(shown, shown + ROWS_AT_A_TIME);
    filled(list, {}, batch.map((item, place) => draw(item, items[shown + place - 1])));
    shown += batch.length;
    button.hidden = shown === items.length;
    button.textContent = `Show more (${figure(items.length - shown)} left)`;
  }
  showMore();
  return button;
}

/** `cellsOf` gives an item's cells, of which the first heads its row. */
function table(headings, items, cellsOf, kind = "") {
  const body = html("tbody");
  const more = batched(body, items, (item) => {
    const [first, ...rest] = cellsOf(item);
    return html("tr", {}, html("th", { scope: "row" }, first), rest.map((cell) => html("td", {}, cell)));
  });
  const head = html("thead", {}, html("tr", {}, headings.map((text) => html("th", { scope: "col" }, text))));
  return [html("div", { class: "scrolls" }, html("table", { class: kind }, head, body)), more];
}

/** A labelled menu of [value, text] pairs. */
function menu(label, choices, chosen, choose) {
  const options = choices.map(([value, text]) =>
    html("option", { value, selected: String(value) === String(chosen) }, text),
  );
  const attributes = { name: label, "aria-label": label, change: (event) => choose(event.target.value) };
  return html("label", {}, label, html("select", attributes, options));
}

/** A section whose contents are built when it is first opened. */
function folded(title, build, open = false) {
  const details = html("details", { open }, html("summary", {}, title));
  const show = () => details.open && details.children.length === 1 && filled(details, {}, [build()]);
  details.addEventListener("toggle", show);
  show();
  return details;
}

/** Nested objects as [path, value] pairs. */
const leavesOf = (value, path = []) =>
  isObject(value)
    ? Object.entries(value).flatMap(([name, inner]) => leavesOf(inner, [...path, name]))
    : [[pathName(path), value]];

/** Objects of one shape. A few that are named, such as seats, get a column each, and else each gets a row. */
function grid(objects, written) {
  const entries = Object.entries(objects).map(([name, inner]) => [name, new Map(leavesOf(inner))]);
  const paths = [...new Set(entries.flatMap(([, leaves]) => [...leaves.keys()]))];
  if (!Array.isArray(objects) && entries.length <= MOST_COLUMNS) {
    const topics = [...new Set(paths.map(topicOf))];
    paths.sort((a, b) => topics.indexOf(topicOf(a)) - topics.indexOf(topicOf(b)));
    const cellsOf = (path) => [path, ...entries.map(([, leaves]) => tree(leaves.get(path), written))];
    return table(["", ...Object.keys(objects)], paths, cellsOf, "compact snug");
  }
  const cellsOf = ([name, leaves]) => [name, ...paths.map((path) => tree(leaves.get(path), written))];
  return table(["", ...paths], entries, cellsOf, "compact snug");
}

/** Any JSON, as tables and lists. `written` turns its numbers into text. */
function tree(value, written = figure) {
  if (!isNested(value)) return typeof value === "number" ? written(value) : String(value ?? NOTHING);
  const inner = Object.values(value);
  if (!inner.length) return muted("none");
  if (inner.every(isObject)) return grid(value, written);
  if (Array.isArray(value) && !inner.some(isNested)) return value.map((each) => tree(each, written)).join(", ");
  const list = html("dl");
  const pair = ([name, each]) => [html("dt", {}, name), html("dd", {}, tree(each, written))];
  return [list, batched(list, Object.entries(value), pair)];
}
