// One episode: its pictures, the market's tables, every seat's scores, and the diagnostics.

const MOST_SCORE_COLUMNS = 7;
const FIRST_ROWS = 10;
const SHOWN_WHOLE = 25;
const LONGEST_UNBROKEN = 30;

/** Another player is shown on the same seed, if it played that. */
function episodeMenus(episode) {
  const { contest, player, seed } = episode;
  const show = (chosen) => go({ ...placeOf(chosen), evidence: null });
  const showPlayer = (key) => show(episodeOn(playerOf(contest, key), seed));
  const seeds = player.episodes.map((each, order) => [order, `${[each.seed, each.meeting].join(" ").trim()} (${resultOf(each)})`]);
  return [
    menu("Player", contest.players.map(({ key, label }) => [key, label]), player.key, showPlayer),
    menu("Seed", seeds, player.episodes.indexOf(episode), (order) => show(player.episodes[order])),
  ];
}

function episodeNotices(episode) {
  const cost = episode.spent !== 0 && [" Spent on inference: ", dollars(episode.spent), "."];
  const halt = notice(`Not scored. It is recorded as ${stateOf(episode)}. ${episode.reason}`, cost);
  const breaches = conductTags(episode.conduct);
  const misconduct = breaches.length > 0 && html("div", { class: "controls" }, "Misconduct under test:", breaches);
  return [!isFinished(episode) && halt, misconduct, episode.changes.map((change) => notice(change))];
}

/** Where one of the market's links leads: to rows of a table, to the calls that are its evidence, or to a day's. */
function destination(episode, { table, where, largest, evidence, agent }) {
  if (table) return within(episode, "episode", { table, largest, where: where && JSON.stringify(where) });
  return within(episode, "transcript", evidence ? { evidence, day: null } : { agent });
}

/** A chart that opens what was clicked, or else its day, and points out the chosen day. */
function episodeChart(chart, episode, place, group) {
  const { days, links = [] } = chart;
  function pick(entry, { link: ofSeries }) {
    const ofEntry = links[entry];
    const where = ofSeries?.where && ofEntry?.where && { where: { ...ofEntry.where, ...ofSeries.where } };
    const target = ofSeries || ofEntry ? { ...ofEntry, ...ofSeries, ...where } : days && {};
    if (days) remember({ day: days[entry] }); // so that it is still pointed out after Back
    if (target) location.hash = addressOf(destination(target.episode ?? episode, target));
  }
  const marked = place.day && days ? days.indexOf(Number(place.day)) : -1;
  const whose = place.page && `${episode.player.label}, seed ${episode.seed}`;
  const leadsOn = days || links.some(Boolean) || chart.series.some(({ link }) => link);
  return chartFigure(chart, { group, marked, whose, pick: leadsOn ? pick : null });
}

function tableLinks(episode, { tables }) {
  const entry = ({ title }, order) => [order > 0 && " · ", link(destination(episode, { table: title }), title)];
  return tables.length > 0 && hint(tables.map(entry));
}

async function episodePage(contest, place) {
  const episode = chosenEpisode(contest, place);
  remember(placeOf(episode));
  const details = await unpack(`details-${episode.id}`);
  const { seats, charts, tables, findings, warnings } = details;
  const opened = tables.find(({ title }) => title === place.table);
  const top = [
    html("div", { class: "controls" }, episodeMenus(episode), muted(episode.folder)),
    episodeNotices(episode),
    warnings.map((warning) => notice(warning)),
    tableLinks(episode, details),
  ];
  if (opened) return [top, marketTable(opened, episode, seats, conditionsIn(place.where), place.largest)];

  const picture = (chart) => html("div", { class: "card" }, episodeChart(chart, episode, place));
  const asTable = (found) => (isObject(found) && !Object.values(found).every(isObject) ? { value: found } : found);
  const finding = ([topic, found]) =>
    folded(spaced(topic), () => tree(topic, asTable(found)), contest.tested.length <= 2);
  const allScores = () => tree("scores", Object.fromEntries(seats.map(({ agent, scores }) => [agent, scores])));
  return [
    top,
    html("div", { class: "pictures" }, charts.map(picture)),
    tables.map((each) => marketTable(each, episode, seats)),
    card("Seats", seatTable(episode, seats), folded("all scores", allScores)),
    seats.some(({ usage }) => usage) && card("Inference", usageTable(seats)),
    Object.keys(findings).length > 0 && card("Diagnostics", Object.entries(findings).map(finding)),
  ];
}

/** As [column, values] pairs. A value may be a span, with a first and a last. An address that was cut short has none. */
function conditionsIn(where) {
  try {
    return Object.entries(JSON.parse(where)).map(([column, values]) => [column, [values].flat()]);
  } catch {
    return [];
  }
}

/** Narrows the rows to the day that the reader has chosen, as by a click on a chart. */
function dayLink(columns, { contest: { day: word } }, conditions) {
  const [{ day }, where] = [here(), Object.fromEntries(conditions)];
  const narrowed = JSON.stringify({ ...where, [word]: Number(day) });
  return day && columns.includes(word) && !where[word] && link({ ...here(), where: narrowed }, `Only ${word} ${day}`);
}

/** With `conditions`, the table has the page to itself, and shows the rows that meet them. */
function marketTable({ title, columns, rows, note }, episode, seats, conditions, largest) {
  const valueOf = (row, column) => row[column]?.value ?? row[column];
  const covers = (value) => (wanted) => (isObject(wanted) ? inside(wanted)(value) : wanted === value);
  const meets = (row) => ([names, values]) =>
    names.split(" or ").some((name) => values.some(covers(valueOf(row, columns.indexOf(name)))));
  const meant = rows.filter((row) => (conditions ?? []).every(meets(row)));
  const isWordy = columns.map((_, column) => column > 0 && meant.some((row) => row[column]?.length > LONGEST_UNBROKEN));
  function cell(content, column, row) {
    const value = valueOf(row, column);
    const text = isWordy[column] ? words(value) : tree(title, value);
    if (isObject(content)) return link(destination(episode, content), text);
    const isDay = typeof value === "number" && columns[column].split(" ").at(-1) === episode.contest.day;
    if (!isDay) return text;
    const agent = row.find((each) => seats.some((seat) => seat.agent === each));
    return link(within(episode, "transcript", { day: value, agent }), text);
  }
  const options = {
    kind: isWordy.includes(true) ? "compact wordy" : "compact",
    first: conditions || rows.length <= SHOWN_WHOLE ? undefined : FIRST_ROWS,
    sortKey: rows.length > 1 && valueOf,
    sortedBy: largest,
  };
  const spoken = (wanted) => (isObject(wanted) ? `${wanted.first} to ${wanted.last}` : wanted);
  const filters = conditions?.map(([column, values]) => `${column}: ${values.map(spoken).join(" or ")}`).join("; ");
  const share = `${figure(meant.length)} of ${counted(rows.length, "row")}`;
  return card(
    title,
    filters && hint(`${share}, with ${filters}. `, dayLink(columns, episode, conditions)),
    note && hint(note),
    meant.length ? table(title, columns, meant, (row) => row.map(cell), options) : columns.length > 0 && hint("None."),
  );
}

/** The headline comes first, and then the scores that lead to their causes. */
function seatTable(episode, seats) {
  const numbers = seats.flatMap(({ scores }) => Object.keys(scores).filter((name) => !isNested(scores[name])));
  const explained = Object.keys(seats[0].causes).filter((name) => numbers.includes(name));
  const names = [...new Set([...numbers.slice(0, 1), ...explained, ...numbers])].slice(0, MOST_SCORE_COLUMNS);
  const cell = ({ scores, causes }, name) =>
    Object.hasOwn(causes, name) ? link(destination(episode, causes[name]), number(scores[name])) : tree(name, scores[name]);
  const isTested = ({ agent }) => episode.tested.includes(agent);
  const cellsOf = (seat) => [
    link(within(episode, "transcript", { agent: seat.agent }), seat.agent),
    [seat.player, oracleTag(seat)],
    isTested(seat) ? "yes" : "no",
    ...names.map((name) => cell(seat, name)),
  ];
  const ordered = seats.toSorted((a, b) => isTested(b) - isTested(a));
  return table("Seats", ["Seat", "Player", "Under test", ...names.map(spaced)], ordered, cellsOf, { kind: "compact" });
}

function usageTable(seats) {
  const tokens = ["input", "cached", "output", "reasoning"];
  const counts = ["requests", ...tokens, "faults", "filtered", "repairs", "mistakes"];
  const cellsOf = ({ agent, usage, cost, options }) => [
    agent,
    ...counts.map((name) => (usage[name] == null ? "unknown" : number(usage[name]))),
    dollars(cost),
    words(inline(options)),
  ];
  const headings = counts.map((name) => (tokens.includes(name) ? `${name} tokens` : name));
  const spenders = seats.filter(({ usage }) => usage);
  return [
    table("Inference", ["Seat", ...headings, "cost", "options"], spenders, cellsOf, { kind: "compact" }),
    hint("Faults, filtered requests and repaired replies are the server's doing. Mistakes are the model's."),
  ];
}
