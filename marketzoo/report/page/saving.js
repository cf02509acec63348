// Taking things away: a table as CSV, a chart as SVG or PNG, and a page on paper.

const SAVED_WIDTH = 720;
const PNG_SCALE = 3;
const SAVED_MARGIN = 12;
const KEY_LINE = 18;
const PAINTS = "fill stroke stroke-width stroke-dasharray opacity shape-rendering font-size font-weight".split(" ");

/** A button for each format. `makers` gives, by its name, a function that makes the file's contents. */
function saveButtons(title, makers) {
  const name = title.toLowerCase().match(/[\p{L}\p{N}]+/gu)?.join("-").slice(0, 80) ?? "marketzoo";
  async function save(format) {
    const href = URL.createObjectURL(await makers[format]());
    html("a", { href, download: `${name}.${format.toLowerCase()}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
  const saver = (format) => button(format, () => save(format), { "aria-label": `Save as ${format}` });
  return html("div", { class: "saves" }, Object.keys(makers).map(saver));
}

/** XML can't hold control characters, and a terminal would obey them. */
const printable = (text) => text.toWellFormed().replace(/[^\P{Cc}\n\t]|[\ufffe\uffff]/gu, "\ufffd");

/** A spreadsheet runs text that starts like a formula, unless an apostrophe comes first. */
function csvField(value = "") {
  if (typeof value === "number") return value;
  return `"${printable(value).replace(/^(?=\s*[=+\-@])/, "'").replaceAll('"', '""')}"`;
}

/** Each figure in a cell gets a column, with its unit in the heading. */
function csvOf(headings, rows) {
  const columns = headings.map(() => new Map());
  rows.forEach((cells, row) =>
    cells.forEach((cell, column) => {
      for (const { name, unit, value } of contentsOf(cell)) {
        if (!columns[column].has(name)) columns[column].set(name, { values: [] });
        const part = columns[column].get(name);
        part.values[row] = value;
        part.unit ||= unit;
      }
    }),
  );
  const named = columns.flatMap((parts, column) =>
    [...parts].map(([name, { unit, values }]) => {
      const heading = [plain(headings[column]), name, unit && `(${unit})`].filter(Boolean).join(" ");
      return { heading, values };
    }),
  );
  const lines = [named.map(({ heading }) => heading), ...rows.map((_, row) => named.map(({ values }) => values[row]))];
  const text = lines.map((fields) => `${fields.map(csvField).join(",")}\r\n`);
  return new Blob(["\ufeff", ...text], { type: "text/csv" }); // the mark tells Excel that it is UTF-8
}

const plain = (cell) => html("div", {}, cell).textContent;

/** A cell's figures, and any words beside them, which are its note. `small` holds only figures' surroundings. */
function contentsOf(cell) {
  const node = html("div", {}, cell);
  const marked = node.querySelector("table, dl") ? [] : [...node.querySelectorAll("data")];
  const figures = marked.map(({ value, dataset: { name = "", unit } }) => ({ name, unit, value: Number(value) }));
  const isNote = figures.length > 0 || node.firstChild?.className === "muted"; // such as "baseline" among figures
  if (figures.length) for (const each of node.querySelectorAll("data, small")) each.remove();
  const text = node.textContent;
  return ["", NOTHING].includes(text) ? figures : [...figures, { name: isNote ? "note" : "", value: text }];
}

/** A plot with its title and key, in light colours, and with no need of the page's styles. */
function svgOf(title, about, plot, key) {
  let [across, down] = [0, 2 * KEY_LINE + plot.height + KEY_LINE / 2];
  const entries = key.map(({ name, fill, opacity }) => {
    const room = 30 + name.length * LETTER_WIDTH;
    if (across && across + room > SAVED_WIDTH) [across, down] = [0, down + KEY_LINE];
    const left = (across += room) - room;
    const mark = box([left, left + 10], [down - 5, down + 5], { fill, opacity });
    return [mark, label(name, left + 15, down, "start", SAVED_WIDTH - 15)];
  });
  const [width, height] = [SAVED_WIDTH + 2 * SAVED_MARGIN, Math.ceil(down + 2 * SAVED_MARGIN + 5)];
  const viewBox = `${-SAVED_MARGIN} ${-SAVED_MARGIN} ${width} ${height}`;
  const picture = svg(
    "svg",
    { width, height, viewBox, class: "offstage", "font-family": "Helvetica, Arial, sans-serif" },
    svg("rect", { x: -SAVED_MARGIN, y: -SAVED_MARGIN, width, height, fill: "white" }),
    filled(label(title, 0, 6, "start"), { class: "title" }, []),
    label(about, 0, 6 + KEY_LINE, "start"),
    svg("g", { transform: `translate(0 ${2 * KEY_LINE})` }, plot.shapes),
    entries,
  );
  document.body.append(picture);
  const shapes = [...picture.querySelectorAll(":not(g)")];
  const paints = shapes.map((shape) => {
    const style = getComputedStyle(shape);
    return Object.fromEntries(PAINTS.map((name) => [name, style.getPropertyValue(name)]));
  });
  picture.remove();
  shapes.forEach((shape, place) => filled(shape, paints[place], []));
  return printable(new XMLSerializer().serializeToString(picture));
}

async function pngOf(drawing) {
  const image = html("img", { src: `data:image/svg+xml,${encodeURIComponent(drawing)}` });
  await image.decode();
  const canvas = html("canvas", { width: image.width * PNG_SCALE, height: image.height * PNG_SCALE });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

/** A browser runs no observer while it prints, so everything is fitted to the sheet beforehand. */
function layOut(forPaper) {
  document.documentElement.classList.toggle("paper", forPaper);
  refitAll();
}

addEventListener("beforeprint", () => layOut(true));
addEventListener("afterprint", () => layOut(false));
