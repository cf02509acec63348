// A chart with its title, a legend that hides series, and a readout that follows the pointer or the arrow keys.

const MOST_READOUT_ROWS = 12;
const ARROWS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

/** Charts that are `peers` share one range. `pick` is given the place in x that the reader chooses. */
function chartFigure(chart, { peers = [], pick } = {}) {
  const series = chart.series.map((each, place) => ({ colour: colourOf(place), ...each }));
  const caption = html(
    "figcaption",
    {},
    html("b", {}, chart.title),
    muted([chart.y_label, chart.x_label && `by ${chart.x_label}`].filter(Boolean).join(" · ")),
  );
  if (!series.some(({ values }) => values.some((value) => value != null))) {
    return html("figure", {}, caption, hint("Nothing to draw."));
  }

  const hidden = new Set();
  const without = (each) => ({ ...each, series: each.series.filter(({ name }) => !hidden.has(name)) });
  const canvas = html("div", { class: "canvas", tabindex: 0, role: "group", "aria-label": chart.title });
  const readout = html("div", { class: "readout", "aria-live": "polite", hidden: true });
  const cursor = svg("g", { class: "cursor" });
  let [plot, shown, entry, width] = [null, null, -1, 0];

  function draw() {
    shown = without({ ...chart, series });
    plot = plotOf(shown, rangeOf([shown, ...peers.map(without)]), width);
    refill(canvas, svg("svg", { width, height: plot.height, "aria-hidden": "true" }, plot.shapes, cursor), readout);
  }

  function point(place, row) {
    entry = Math.max(0, Math.min(chart.x.length - 1, place));
    const [across, down] = plot.around(entry);
    const rows = shown.series[row] ? [shown.series[row]] : shown.series.slice(0, MOST_READOUT_ROWS);
    const line = ({ name, colour, values }) =>
      html("div", {}, chart.kind !== "heatmap" && swatch(colour), name, html("b", {}, figure(values[entry])));
    refill(cursor, box(across, down));
    refill(readout, muted(`${chart.x_label ?? ""} ${chart.x[entry]}`), rows.map(line));
    readout.classList.toggle("left", across[0] > width / 2);
    readout.hidden = false;
  }

  function leave() {
    readout.hidden = true;
    refill(cursor);
  }

  function follow({ clientX, clientY }) {
    const { left, top } = canvas.getBoundingClientRect();
    point(plot.entryAt(clientX - left, clientY - top), plot.seriesAt?.(clientY - top));
  }

  function keydown(event) {
    if (event.key === "Enter" && entry >= 0) pick?.(entry);
    if (!ARROWS[event.key]) return;
    event.preventDefault();
    point(entry + ARROWS[event.key]);
  }

  function toggle(name, button) {
    if (!hidden.delete(name)) hidden.add(name);
    button.setAttribute("aria-pressed", !hidden.has(name));
    draw();
  }

  const click = (event) => {
    follow(event);
    pick?.(entry);
  };
  filled(canvas, { pointermove: follow, pointerleave: leave, blur: leave, keydown, click }, []);
  new ResizeObserver(() => {
    if (!canvas.clientWidth || canvas.clientWidth === width) return;
    width = canvas.clientWidth;
    draw();
  }).observe(canvas);
  const key = chart.kind === "heatmap" ? heatKey(rangeOf([chart, ...peers])) : legend(series, toggle);
  return html("figure", {}, caption, canvas, html("div", { class: "legend" }, key));
}

function legend(series, toggle) {
  const button = ({ name, colour }) => {
    const click = (event) => toggle(name, event.currentTarget);
    return html("button", { type: "button", "aria-pressed": "true", click }, swatch(colour), name);
  };
  return series.map(button);
}

const heatKey = ([low, high]) => [figure(low), html("span", { class: "ramp" }), figure(high)];
