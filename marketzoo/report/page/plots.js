// Each kind of chart as SVG. A plot gives its shapes, its height, the entry of x and the series that are
// under a point, and the box around an entry.

const PLOT_HEIGHT = 230;
const MARGIN = { top: 16, right: 14, bottom: 24, left: 48 };
const LETTER_WIDTH = 6.3;
const MOST_NAMED_BARS = 24;
const NEAR = 10;
const [MARK_LANES, MARK_LANE] = [4, 4];

const scale = ([low, high], [start, end]) => (value) => start + ((value - low) / (high - low)) * (end - start);
const brief = (value) => value.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 4 });

/** The place of the smallest of some distances, or -1 if none is near. */
const nearest = (distances) => distances.indexOf(Math.min(NEAR, ...distances));

function extent(values) {
  const known = values.filter((value) => value != null);
  if (!known.length) return [0, 1];
  const [low, high] = [Math.min, Math.max].map((pick) => known.reduce((a, b) => pick(a, b)));
  return low < high ? [low, high] : [Math.min(0, low), high > 0 ? high : high + 1];
}

/** About `count` round numbers that span the range. */
function ticksOver([low, high], count, finest = 0) {
  const rough = Math.max(finest, (high - low) / Math.max(1, count));
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough * 0.8);
  const first = Math.floor(low / step);
  return Array.from({ length: Math.ceil(high / step) - first + 1 }, (_, place) => (first + place) * step);
}

/** Where each bar starts and ends, by series and entry. A stack grows both ways from zero. */
function spansOf({ kind, x, series }) {
  const [above, below] = [x.map(() => 0), x.map(() => 0)];
  return series.map(({ values }) =>
    x.map((_, place) => {
      const value = values[place] ?? 0;
      const stack = value < 0 ? below : above;
      return kind === "stacked" ? [stack[place], (stack[place] += value)] : [0, value];
    }),
  );
}

function rangeOf(charts) {
  const reach = (chart) =>
    ["bar", "stacked"].includes(chart.kind)
      ? spansOf(chart).flat(2)
      : chart.series.flatMap(({ values, low = [], high = [] }) => [values, low, high].flat());
  return extent(charts.flatMap(reach));
}

function label(text, x, y, anchor, room = Infinity) {
  const [words, letters] = [String(text), Math.floor(room / LETTER_WIDTH)];
  const cut = words.length > letters ? `${words.slice(0, letters - 1)}…` : words;
  return svg("text", { x, y, dy: "0.35em", "text-anchor": anchor }, cut);
}

function roomFor(names, width) {
  const longest = names.reduce((most, name) => Math.max(most, String(name).length), 0);
  return Math.min(width * 0.4, (longest + 1) * LETTER_WIDTH);
}

const rule = (tick, ends) => svg("line", { class: tick === 0 ? "zero" : "grid", ...ends });

function box([x1, x2], [y1, y2], attributes) {
  const [x, y] = [Math.min(x1, x2), Math.min(y1, y2)];
  return svg("rect", { x, y, width: Math.abs(x2 - x1), height: Math.abs(y2 - y1), ...attributes });
}

/** The value axis of an upright plot. */
function upright(range, width, height) {
  const ticks = ticksOver(range, height / 50);
  const y = scale([ticks[0], ticks.at(-1)], [height - MARGIN.bottom, MARGIN.top]);
  const grid = ticks.map((tick) => [
    rule(tick, { x1: MARGIN.left, x2: width - MARGIN.right, y1: y(tick), y2: y(tick) }),
    label(brief(tick), MARGIN.left - 8, y(tick), "end"),
  ]);
  return { y, grid };
}

/** Columns of equal width, with as many of their names as fit. */
function columns(names, left, width, height) {
  const x = scale([0, names.length], [left, width - MARGIN.right]);
  const room = roomFor(names, width) + 16;
  const every = Math.ceil(room / (x(1) - x(0)));
  return {
    x,
    height,
    axis: names.map((name, at) => at % every === 0 && label(name, x(at + 0.5), height - 10, "middle", room)),
    entryAt: (across) => Math.floor((across - left) / (x(1) - x(0))),
    around: (place) => [[x(place), x(place + 1)], [MARGIN.top, height - MARGIN.bottom]],
  };
}

/** The stretches of a series that have no gap. */
function stretchesOf(values) {
  const stretches = [[]];
  values.forEach((value, place) => (value == null ? stretches.push([]) : stretches.at(-1).push(place)));
  return stretches.filter((stretch) => stretch.length);
}

function linePlot(chart, range, width) {
  const height = chart.height ?? PLOT_HEIGHT;
  const { y, grid } = upright(range, width, height);
  const frame = chart.x.every((x) => typeof x === "number") ? numberLine(chart.x, width, height) : null;
  const { axis, entryAt, ...named } = frame ?? columns(chart.x, MARGIN.left, width, height);
  const x = frame ? frame.x : (place) => named.x(place + 0.5);
  const points = (places, values) => places.map((at) => `${x(at).toFixed(1)},${y(values[at]).toFixed(1)}`);
  const bands = chart.series.map(({ colour, low, high }) =>
    stretchesOf(low ?? []).map((places) => {
      const outline = [...points(places, low), ...points(places, high).reverse()];
      return svg("polygon", { class: "band", points: outline.join(" "), fill: colour });
    }),
  );
  const lines = chart.series.map(({ colour, values, dashed }) =>
    stretchesOf(values).map((places) =>
      places.length === 1
        ? svg("circle", { cx: x(places[0]), cy: y(values[places[0]]), r: 2, fill: colour })
        : svg("polyline", { class: dashed && "dashed", points: points(places, values).join(" "), stroke: colour }),
    ),
  );
  const around = (place) => [[x(place) - 1, x(place) + 1], [MARGIN.top, height - MARGIN.bottom]];
  const seriesAt = (across, down, entry) =>
    nearest(chart.series.map(({ values }) => (values[entry] == null ? Infinity : Math.abs(y(values[entry]) - down))));
  return { shapes: [grid, axis, bands, lines.reverse()], height, entryAt, seriesAt, around };
}

function numberLine(numbers, width, height) {
  const range = extent(numbers);
  const along = scale(range, [MARGIN.left, width - MARGIN.right]);
  const ticks = ticksOver(range, width / 90, numbers.every(Number.isInteger) ? 1 : 0);
  const x = (place) => along(numbers[place]);
  const onAxis = ticks.filter((tick) => tick >= range[0] && tick <= range[1]);
  const distance = (place, across) => Math.abs(x(place) - across);
  return {
    x,
    axis: onAxis.map((tick) => label(brief(tick), along(tick), height - 10, "middle")),
    entryAt: (across) =>
      numbers.reduce((best, _, at) => (distance(at, across) < distance(best, across) ? at : best), 0),
  };
}

/** The bars, and which is under a point. `sides` gives a bar's from its share of an entry's slot and its values. */
function bars(chart, sides) {
  const lanes = chart.kind === "stacked" ? 1 : chart.series.length;
  const boxes = spansOf(chart).map((spans, order) =>
    spans.map((span, place) => {
      const lane = lanes === 1 ? 0 : order;
      const slot = [lane, lane + 1].map((edge) => place + 0.12 + (0.76 * edge) / lanes);
      return span[0] !== span[1] && sides(slot, span);
    }),
  );
  const outside = (point, ends) => Math.max(0, Math.min(...ends) - point, point - Math.max(...ends));
  const seriesAt = (across, down, entry) =>
    nearest(boxes.map(({ [entry]: bar }) => (bar ? outside(across, bar[0]) + outside(down, bar[1]) : Infinity)));
  const shapes = boxes.map((own, order) => own.map((bar) => bar && box(...bar, { fill: chart.series[order].colour })));
  return { shapes, seriesAt };
}

function columnPlot(chart, range, width) {
  const frame = columns(chart.x, MARGIN.left, width, chart.height ?? PLOT_HEIGHT);
  const { y, grid } = upright(range, width, frame.height);
  const { shapes, seriesAt } = bars(chart, (slot, span) => [slot.map(frame.x), span.map(y)]);
  return { ...frame, shapes: [grid, frame.axis, shapes], seriesAt };
}

/** Bars on their side, which leaves room for names. */
function rowPlot(chart, range, width) {
  const snug = Math.max(28, chart.kind === "stacked" ? 0 : 11 * chart.series.length);
  const pitch = Math.max(snug, Math.min(56, (PLOT_HEIGHT - MARGIN.top - MARGIN.bottom) / chart.x.length));
  const [left, bottom] = [roomFor(chart.x, width) + 8, MARGIN.top + pitch * chart.x.length];
  const ticks = ticksOver(range, (width - left) / 80);
  const x = scale([ticks[0], ticks.at(-1)], [left, width - MARGIN.right]);
  const y = (place) => MARGIN.top + place * pitch;
  const grid = ticks.map((tick) => [
    rule(tick, { x1: x(tick), x2: x(tick), y1: MARGIN.top, y2: bottom }),
    label(brief(tick), x(tick), bottom + 14, "middle"),
  ]);
  const names = chart.x.map((name, place) => label(name, left - 8, y(place + 0.5), "end", left - 8));
  const { shapes, seriesAt } = bars(chart, (slot, span) => [span.map(x), slot.map(y)]);
  return {
    shapes: [grid, names, shapes],
    seriesAt,
    isSideways: true,
    height: bottom + MARGIN.bottom,
    entryAt: (across, down) => Math.floor((down - MARGIN.top) / pitch),
    around: (place) => [[left, width - MARGIN.right], [y(place), y(place + 1)]],
  };
}

/** Zero is blank, or red if it has a name. Any other value has at least a tint, which is orange below zero. */
function heatOf(value, range, { zero }) {
  if (!value) return { fill: zero ? "var(--bad)" : "var(--line)", opacity: zero ? 1 : 0.3 };
  const most = Math.max(...range.map(Math.abs));
  return { fill: colourOf(value < 0 ? 1 : 0), opacity: (0.2 + (0.8 * Math.abs(value)) / most).toFixed(2) };
}

function heatKey(chart, range) {
  const [low, high] = range;
  const values = new Set([low, low / 2, 0, high / 2, high].filter((value) => low <= value && value <= high));
  const isWhole = chart.series.every((row) => row.values.every(Number.isInteger));
  const named = (value) => ({ name: (!value && chart.zero) || figure(value), ...heatOf(value, range, chart) });
  return [...values].sort((a, b) => a - b).filter((value) => !isWhole || Number.isInteger(value)).map(named);
}

function heatPlot(chart, range, width) {
  const names = chart.series.map(({ name }) => name);
  const pitch = Math.max(14, Math.min(30, PLOT_HEIGHT / names.length));
  const left = roomFor(names, width) + 8;
  const frame = columns(chart.x, left, width, MARGIN.top + pitch * names.length + MARGIN.bottom);
  const y = (row) => MARGIN.top + row * pitch;
  const cell = (row, place, value) =>
    box([place, place + 1].map(frame.x), [y(row), y(row + 1) - 2], { class: "heat", ...heatOf(value, range, chart) });
  const rows = chart.series.map(({ name, values }, row) => [
    label(name, left - 8, y(row + 0.5), "end", left - 8),
    values.map((value, place) => value != null && cell(row, place, value)),
  ]);
  return { ...frame, shapes: [frame.axis, rows], seriesAt: (across, down) => Math.floor((down - MARGIN.top) / pitch) };
}

const inside = ({ first, last }) => (value) => first <= value && value <= last;

/** The names of the marks that touch a chart. Their colours come from the far end of the series'. */
function markKey({ x, marks = [] }) {
  const names = [...new Set(marks.filter((mark) => x.some(inside(mark))).map(({ name }) => name))];
  return names.map((name, order) => ({ name, fill: colourOf(2 * COLOURS - 2 - (order % COLOURS)), opacity: 0.6 }));
}

/** A strip above each mark's entries, and a tint behind them, unless that would alter a heatmap's shades. */
function markShapes(chart, { around }) {
  const key = markKey(chart);
  return (chart.marks ?? []).map((mark) => {
    const [first, last] = [chart.x.findIndex(inside(mark)), chart.x.findLastIndex(inside(mark))];
    if (first < 0) return null;
    const [[[left], down], [[, right]]] = [around(first), around(last)];
    const order = key.findIndex(({ name }) => name === mark.name);
    const { fill, opacity } = key[order];
    const strip = MARGIN.top - MARK_LANE * (order % MARK_LANES);
    return [
      chart.kind !== "heatmap" && box([left, right], down, { class: "band mark", fill }),
      box([left, right], [strip - 1, strip - MARK_LANE], { fill, opacity }),
    ];
  });
}

function plotOf(chart, range, width) {
  const isNamed = chart.x.length <= MOST_NAMED_BARS && typeof chart.x[0] === "string";
  const draw = { line: linePlot, heatmap: heatPlot }[chart.kind] ?? (isNamed ? rowPlot : columnPlot);
  const plot = draw(chart, range, width);
  return { ...plot, shapes: [markShapes(chart, plot), plot.shapes] };
}
