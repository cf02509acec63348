// The episode viewer: reasoning, calls, results and messages, by day and agent, with a search.

const EVERYONE = "*";
const LONGEST_INLINE = 200;
const TYPING_PAUSE = 150;
const KINDS = new Map([
  ["", ["everything", () => true]],
  ["busy", ["all but waiting", (event) => !isWaiting(event)]],
  ["reasoning", ["reasoning", (event) => event.note]],
  ["calls", ["calls", (event) => !event.note]],
  ["messages", ["messages", (event) => event.speech]],
  ["refused", ["refused calls", (event) => event.error]],
]);

const isWaiting = ({ note, error, arguments: given, result }) => !(note || error || inline(given) || inline(result ?? ""));

async function transcriptPage(contest, place) {
  const episode = chosenEpisode(contest, place);
  const [{ seats }, { events, left_out }] = await Promise.all([
    unpack(`details-${episode.id}`),
    unpack(`transcript-${episode.id}`),
  ]);
  const days = [...Array((events.at(-1)?.day ?? 0) + 1).keys()];
  const [timeline, count, list, more] = [html("div"), hint(), html("div", { class: "events" }), html("div")];
  count.setAttribute("role", "status");

  const dayChoices = [["", "all"], ...days.map((day) => [day, day])];
  const dayMenu = menu("Day", dayChoices, place.day, (day) => showDay(day));
  const step = (by, text, name) => {
    const click = () => showDay(Math.max(0, Math.min(days.length - 1, Number(here().day ?? -by) + by)));
    return html("button", { type: "button", "aria-label": name, click }, text);
  };
  let [matching, typing] = [[], null];

  function filter(changes) {
    remember(changes);
    const { agent, kind, search } = here();
    const seen = agent === EVERYONE ? seats.map((seat) => seat.agent) : agent ? [agent] : contest.tested;
    matching = filtered(events, new Set(seen), (KINDS.get(kind) ?? KINDS.get(""))[1], patternOf(search));
    refill(timeline, chartFigure(timelineChart(matching, days), { pick: showDay }));
    showDay(here().day ?? "");
  }

  function showDay(chosen) {
    remember({ day: chosen });
    dayMenu.lastChild.value = chosen;
    const shown = chosen === "" ? matching : matching.filter(({ day }) => day === Number(chosen));
    const pattern = patternOf(here().search);
    const draw = (event, before) => [
      event.day !== before?.day && html("h3", {}, `Day ${event.day}`),
      eventRow(event, pattern),
    ];
    refill(count, `${figure(shown.length)} of ${figure(events.length)} entries`);
    refill(more, batched(refill(list), shown, draw));
  }

  function input({ target }) {
    clearTimeout(typing);
    typing = setTimeout(() => target.isConnected && filter({ search: target.value, day: "" }), TYPING_PAUSE);
  }

  const agents = [["", "under test"], [EVERYONE, "everyone"], ...seats.map(({ agent }) => [agent, agent])];
  const kinds = [...KINDS].map(([kind, [text]]) => [kind, text]);
  const search = html("input", { type: "search", value: place.search, placeholder: "Press / to search", input });
  filter({});
  return [
    html("div", { class: "controls" }, episodeMenus(contest, episode)),
    haltNotice(episode),
    left_out && notice(`To keep the file small, it leaves out ${left_out}. The journal has them all.`),
    html(
      "section",
      { class: "card" },
      html(
        "div",
        { class: "controls" },
        menu("Agent", agents, place.agent, (agent) => filter({ agent })),
        menu("Show", kinds, place.kind, (kind) => filter({ kind })),
        html("div", { class: "stepper" }, dayMenu, step(-1, "‹", "Previous day"), step(1, "›", "Next day")),
        html("label", { class: "grows" }, "Search", search),
      ),
      timeline,
      count,
      list,
      more,
    ),
  ];
}

/** What is typed is looked for as it is, in any letter case. */
const patternOf = (search) =>
  search?.trim() ? new RegExp(`(${search.trim().replace(/[.*+?^${}()|[\]\\]/g, "\\$&")})`, "i") : null;

/** An agent's entries include the messages that are addressed to it. */
function filtered(events, agents, isOfKind, pattern) {
  const concerns = (event) =>
    agents.has(event.agent) || (event.speech && Object.values(event.arguments).some((to) => agents.has(to)));
  return events.filter((event) => isOfKind(event) && concerns(event) && (!pattern || pattern.test(textOf(event))));
}

function textOf(event) {
  const { agent, tool, reasoning, content, error, result } = event;
  const parts = [agent, tool, inline(event.arguments ?? ""), inline(result ?? ""), reasoning, content, error];
  return (event.text ??= parts.join("\n"));
}

/** JSON without its quotes and escapes, so that text reads, and is found, as it was written. */
function inline(value, depth = 0) {
  if (!isNested(value)) return String(value);
  if (Array.isArray(value)) return `[${value.map((inner) => inline(inner, depth + 1)).join(", ")}]`;
  const pairs = Object.entries(value).map(([name, inner]) => `${name}: ${inline(inner, depth + 1)}`);
  return depth ? `{${pairs.join(", ")}}` : pairs.join(", ");
}

function timelineChart(events, days) {
  const names = ["calls", "refused", "messages", "reasoning"];
  const series = names.map((name) => ({ name, colour: `var(--${name})`, values: days.map(() => 0) }));
  for (const event of events) series[names.indexOf(kindOf(event))].values[event.day] += 1;
  const present = series.filter(({ values }) => sum(values));
  return { title: "Entries", kind: "stacked", x: days, x_label: "day", height: 110, series: present };
}

const kindOf = ({ note, error, speech }) =>
  note ? "reasoning" : error ? "refused" : speech ? "messages" : "calls";

function eventRow(event, pattern) {
  const marked = (text) =>
    pattern ? text.split(pattern).map((part, at) => (at % 2 ? html("mark", {}, part) : part)) : text;
  return html(
    "article",
    { class: kindOf(event) },
    html("div", { class: "who" }, marked(event.agent), html("small", {}, `round ${event.round}`)),
    html("div", {}, event.note ? thought(event, marked) : call(event, marked, pattern)),
  );
}

function thought({ note, reasoning, content, usage, cost, faults, cut_off, filtered }, marked) {
  const facts = [
    note,
    usage && `${figure(usage.input)} tokens in, ${figure(usage.output)} out`,
    cost && dollars(cost),
    faults && `retried: ${faults}`,
    cut_off && "cut off",
    filtered && `the provider's content filter blocked the ${filtered}`,
  ];
  return [
    reasoning && html("p", { class: "words thinking" }, marked(inline(reasoning))),
    content && html("p", { class: "words" }, marked(inline(content))),
    html("small", {}, facts.filter(Boolean).join(" · ")),
  ];
}

function call({ tool, arguments: given, speech, error, result }, marked, pattern) {
  const unsaid = speech ? Object.fromEntries(Object.entries(given).filter(([name]) => name !== speech)) : given;
  const heading = [html("b", {}, marked(tool)), " "];
  return [
    valueLine(heading, unsaid, marked, pattern),
    speech && html("p", { class: "words speech" }, marked(given[speech])),
    error && html("p", { class: "words bad" }, "Refused: ", marked(error)),
    inline(result ?? "") && html("div", { class: "muted" }, valueLine("→ ", result, marked, pattern)),
  ];
}

/** A long value is folded away, unless it holds what is searched for. */
function valueLine(heading, value, marked, pattern) {
  const text = inline(value);
  if (text.length <= LONGEST_INLINE) return html("code", {}, heading, marked(text));
  const isFound = Boolean(pattern?.test(text));
  const whole = () => (isFound ? html("code", {}, marked(text)) : tree(value, String));
  return folded(html("code", {}, heading, `${text.slice(0, LONGEST_INLINE)}…`), whole, isFound);
}
