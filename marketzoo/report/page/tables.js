// Tables, and any JSON as tables and lists.

const MOST_COLUMNS = 8;

const words = (text) => html("span", { class: "words" }, text);

const compared = (a, b) =>
  typeof a === "string" || typeof b === "string" ? `${a ?? ""}`.localeCompare(b ?? "", "en", { numeric: true }) : a - b;

/**
 * `cellsOf` gives an item's cells, of which the first heads its row. `first` is how many rows show at first.
 * With `sortKey`, which is given an item and a column, a click on a heading sorts by it. `sortedBy` names one.
 */
function table(title, headings, items, cellsOf, { kind = "", first, sortKey, sortedBy } = {}) {
  const heads = headings.map((text, column) =>
    html("th", { scope: "col" }, sortKey && text ? button(text, () => sort(column)) : text),
  );
  const [body, more] = [html("tbody"), html("div")];
  const names = heads.map((head) => head.textContent);
  const state = kept(["table", title], { by: sortedBy, sign: -1 });
  let ordered = items;

  function row(item) {
    const [name, ...rest] = cellsOf(item);
    const cells = rest.map((cell, place) => html("td", { "data-heading": names[place + 1] }, cell));
    return html("tr", {}, html("th", { scope: "row" }, name), cells);
  }

  function sort(column) {
    Object.assign(state, { by: names[column], sign: heads[column].ariaSort === "descending" ? 1 : -1 });
    draw();
  }

  function draw() {
    const [column, sign] = [sortKey ? names.indexOf(state.by) : -1, state.sign];
    heads.forEach((head, at) => (head.ariaSort = at !== column ? null : sign > 0 ? "ascending" : "descending"));
    if (column >= 0) ordered = items.toSorted((a, b) => sign * compared(sortKey(a, column), sortKey(b, column)));
    refill(more, batched(refill(body), ordered, row, state, first));
  }

  const head = html("thead", {}, html("tr", {}, heads));
  const frame = html("div", { class: "scrolls" }, html("table", { class: kind }, head, body));
  fitted(frame, (width) => {
    frame.classList.remove("stacked");
    frame.classList.toggle("stacked", frame.scrollWidth > width + 1);
  });
  draw();
  const saves = saveButtons(title, { CSV: () => csvOf(names, ordered.map(cellsOf)) });
  return [frame, html("div", { class: "under" }, more, saves)];
}

/** Nested objects as [path, value] pairs. */
const leavesOf = (value, path = []) =>
  isObject(value)
    ? Object.entries(value).flatMap(([name, inner]) => leavesOf(inner, [...path, name]))
    : [[pathName(path), value]];

/** Objects of one shape. A few that are named, such as seats, get a column each, and else each gets a row. */
function grid(title, objects, exact) {
  const entries = Object.entries(objects).map(([name, inner]) => [name, new Map(leavesOf(inner))]);
  const paths = [...new Set(entries.flatMap(([, leaves]) => [...leaves.keys()]))];
  const cell = (leaves, path) => tree(path, leaves.get(path), exact);
  const options = { kind: "compact snug" };
  if (!Array.isArray(objects) && entries.length <= MOST_COLUMNS) {
    const topicOf = (name) => name.split(" › ")[0];
    const topics = [...new Set(paths.map(topicOf))];
    paths.sort((a, b) => topics.indexOf(topicOf(a)) - topics.indexOf(topicOf(b)));
    const cellsOf = (path) => [path, ...entries.map(([, leaves]) => cell(leaves, path))];
    return table(title, ["", ...Object.keys(objects)], paths, cellsOf, options);
  }
  const cellsOf = ([name, leaves]) => [name, ...paths.map((path) => cell(leaves, path))];
  return table(title, ["", ...paths], entries, cellsOf, options);
}

/** Any JSON, as tables and lists. Numbers are rounded unless they must be `exact`. */
function tree(title, value, exact = false) {
  const written = (each) => (typeof each === "number" && !exact ? figure(each) : String(each ?? NOTHING));
  if (!isNested(value)) return typeof value === "number" ? number(value, "", { text: written(value) }) : written(value);
  const inner = Object.values(value);
  if (!inner.length) return muted("none");
  if (inner.every(isObject)) return grid(title, value, exact);
  if (Array.isArray(value) && !inner.some(isNested)) return value.map(written).join(", ");
  const list = html("dl");
  const pair = ([name, each]) => [html("dt", {}, name), html("dd", {}, tree(name, each, exact))];
  return [list, batched(list, Object.entries(value), pair)];
}
