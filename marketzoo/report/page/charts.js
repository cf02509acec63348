// A chart with its title, a legend that hides series, and a readout that follows the pointer or the arrow keys.

const MOST_READOUT_ROWS = 12;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** Charts that share their range, their colours and their hidden series. */
function chartGroup(charts) {
  const names = [...new Set(charts.flatMap(({ series }) => series.map(({ name }) => name)))];
  return { charts, names, hidden: kept(["chart", charts[0].title], new Set()), redraws: [] };
}

/** Charts over numbers, each widened to the span of all, as when one run stopped early. */
function onOneAxis(charts) {
  const known = charts.filter(Boolean);
  if (!known.every(({ x }) => x.every((value) => typeof value === "number"))) return charts;
  const all = [...new Set(known.flatMap(({ x }) => x))].sort((a, b) => a - b);
  function widened(chart) {
    const places = new Map(chart.x.map((value, place) => [value, place]));
    const x = all.filter((value) => places.has(value) || value < chart.x[0] || value > chart.x.at(-1));
    const spread = (values) => x.map((value) => values[places.get(value)]);
    const series = chart.series.map((each) => ({ ...each, values: spread(each.values) }));
    return { ...chart, x, days: chart.days && spread(chart.days), series };
  }
  return charts.map((chart) => (chart && chart.x.length < all.length ? widened(chart) : chart));
}

/** `pick` is given the place in x and the series that the reader chooses, and `marked` is a place to point out. */
function chartFigure(chart, { group = chartGroup([chart]), pick, marked = -1, whose } = {}) {
  const series = chart.series.map((each) => ({ colour: colourOf(group.names.indexOf(each.name)), ...each }));
  const about = [chart.y_label, chart.x_label && `by ${chart.x_label}`].filter(Boolean).join(" · ");
  const caption = html("figcaption", {}, html("div", {}, html("b", {}, chart.title), muted(about)));
  if (!series.some(({ values }) => values.some((value) => value != null))) {
    return html("figure", {}, caption, hint("Nothing to draw."));
  }

  const [isHeatmap, marks] = [chart.kind === "heatmap", markKey(chart)];
  const visible = (each) => ({ ...each, series: each.series.filter(({ name }) => !group.hidden.has(name)) });
  const shown = () => visible({ ...chart, series });
  const range = () => rangeOf(group.charts.map(visible));
  const placeName = () => `${chart.x_label ?? ""} ${chart.x[entry]}`.trim();
  const canvas = html("div", { class: "canvas", tabindex: 0, role: "group", "aria-label": chart.title });
  const readout = html("div", { class: "readout", "aria-live": "polite", hidden: true });
  const opener = button("", open, { class: "open", hidden: true });
  const cursor = svg("g", { class: "cursor" });
  let [plot, entry, row, width, isTouched] = [null, -1, -1, 0, false];
  const pointedAt = () => shown().series[row] ?? {};

  function draw() {
    plot = plotOf(shown(), range(), width);
    const mark = marked >= 0 && box(...plot.around(marked), { class: "chosen" });
    const frame = { viewBox: `0 0 ${width} ${plot.height}`, "aria-hidden": "true" };
    refill(canvas, svg("svg", frame, plot.shapes, mark, cursor), readout);
  }

  function point() {
    const [[across, down], chosen] = [plot.around(entry), pointedAt()];
    const isAlone = chosen.values && (isHeatmap || series.length > MOST_READOUT_ROWS);
    const rows = isAlone ? [chosen] : shown().series.slice(0, MOST_READOUT_ROWS);
    const cells = ({ name, colour, values }) => [!isHeatmap && swatch(colour), name, html("b", {}, figure(values[entry]))];
    const line = (each) => html("div", { class: each === chosen && "pointed" }, cells(each));
    const events = (chart.marks ?? []).filter((mark) => inside(mark)(chart.x[entry])).map(({ name }) => name);
    refill(cursor, box(across, down));
    refill(readout, muted([placeName(), ...new Set(events)].join(" · ")), rows.map(line));
    readout.classList.toggle("left", across[0] > width / 2);
    readout.hidden = false;
  }

  function open() {
    if (entry >= 0) pick?.(entry, pointedAt());
  }

  function leave() {
    readout.hidden = true;
    refill(cursor);
  }

  function follow({ clientX, clientY }) {
    const { left, top } = canvas.getBoundingClientRect();
    const [across, down] = [clientX - left, clientY - top];
    entry = clamped(plot.entryAt(across, down), 0, chart.x.length - 1);
    row = plot.seriesAt(across, down, entry);
    point();
  }

  function keydown(event) {
    if (event.key === "Enter") open();
    if (!ARROWS[event.key]) return;
    event.preventDefault();
    const [entries, rows] = plot.isSideways ? ARROWS[event.key].toReversed() : ARROWS[event.key];
    entry = clamped(entry + entries, 0, chart.x.length - 1);
    row = clamped(row + rows, -1, shown().series.length - 1);
    point();
  }

  /** A finger can't hover, so its tap reads the chart, and a button opens what was tapped. */
  function click(event) {
    follow(event);
    if (!isTouched) open();
    else if (pick) refill(opener, "Open ", placeName(), pointedAt().link && `, ${pointedAt().name}`, " ›").hidden = false;
  }

  function drawing() {
    const key = isHeatmap ? heatKey(chart, range()) : shown().series.map(({ name, colour }) => ({ name, fill: colour }));
    const subtitle = [whose, about].filter(Boolean).join(" · ");
    return svgOf(chart.title, subtitle, plotOf(shown(), range(), SAVED_WIDTH), [...key, ...marks]);
  }

  const pointerdown = ({ pointerType }) => (isTouched = pointerType !== "mouse");
  const pointerleave = ({ pointerType }) => pointerType === "mouse" && leave();
  filled(canvas, { pointermove: follow, pointerdown, pointerleave, blur: leave, keydown, click }, []);
  fitted(canvas, (room) => draw((width = room)));
  group.redraws.push(draw);
  const makers = { SVG: () => new Blob([drawing()], { type: "image/svg+xml" }), PNG: () => pngOf(drawing()) };
  caption.append(saveButtons(`${chart.title} ${whose ?? ""}`, makers));
  const key = isHeatmap ? heatKey(chart, range()).map(shade) : legend(series, group);
  return html("figure", {}, caption, canvas, html("div", { class: "legend" }, key, marks.map(shade), opener));
}

const shade = ({ name, fill, opacity }) =>
  html("span", {}, html("span", { class: "swatch", style: `background: ${fill}; opacity: ${opacity}` }), name);

function legend(series, { hidden, redraws }) {
  return series.map(({ name, colour }) => {
    function toggle() {
      if (!hidden.delete(name)) hidden.add(name);
      for (const redraw of redraws) redraw();
    }
    const entry = button([swatch(colour), name], toggle, { "aria-pressed": "true" });
    redraws.push(() => (entry.ariaPressed = !hidden.has(name)));
    return entry;
  });
}
