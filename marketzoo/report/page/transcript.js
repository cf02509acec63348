// The episode viewer: reasoning, calls, results and messages, by day and agent, with a search.

const EVERYONE = "*";
const TYPING_PAUSE = 150;
const KINDS = new Map([
  ["", ["everything", () => true]],
  ["busy", ["all but waiting", (event) => !isWaiting(event)]],
  ["reasoning", ["reasoning", (event) => event.note]],
  ["calls", ["calls", (event) => event.tool != null]],
  ["messages", ["messages", (event) => event.speech]],
  ["refused", ["refused calls", (event) => event.error]],
]);

const isWaiting = (event) => kindOf(event) === "calls" && !inline(event.arguments) && !inline(event.result ?? "");

/** A choice that was made in another episode may match nothing here, and is then dropped. */
function dropStaleChoices({ day, agent, evidence }, days, seats, events) {
  if (!days.includes(Number(day))) remember({ day: null });
  if (agent !== EVERYONE && !seats.some((seat) => seat.agent === agent)) remember({ agent: null });
  if (!events.some((event) => Object.hasOwn(event.evidence ?? {}, evidence))) remember({ evidence: null });
}

async function transcriptPage(contest, asked) {
  const episode = chosenEpisode(contest, asked);
  remember(placeOf(episode));
  const [{ seats }, { events: unnamed, names, left_out, lacks_prompts }] = await Promise.all([
    unpack(`details-${episode.id}`),
    unpack(`transcript-${episode.id}`),
  ]);
  const events = Object.keys(names).length ? named(unnamed, names) : unnamed;
  const { first_day: first, day: word } = contest;
  const last = events.at(-1)?.day ?? first;
  const days = Array.from({ length: last - first + 1 }, (_, entry) => first + entry);
  dropStaleChoices(asked, days, seats, events);
  const place = here();
  const [timeline, count, list, more] = [html("div"), hint(), html("div", { class: "events" }), html("div")];
  count.setAttribute("role", "status");

  const dayChoices = days.map((day) => [day, day]);
  const dayMenu = menu(capitalised(word), [["", "all"], ...dayChoices], place.day, (day) => showDay(day));
  const step = (by, text, name) => {
    const click = () => showDay(clamped(Number(here().day ?? first - by) + by, first, last));
    return button(text, click, { "aria-label": `${name} ${word}` });
  };
  let [found, matching, typing] = [[], [], null];

  function filter(changes) {
    remember(changes);
    const { agent, kind, search, evidence } = here();
    const [isOfKind, pattern] = [(KINDS.get(kind) ?? KINDS.get(""))[1], patternOf(search)];
    const isMeant = (event) => !evidence || Object.hasOwn(event.evidence ?? {}, evidence);
    found = events.filter((event) => isMeant(event) && isOfKind(event) && (!pattern || pattern.test(textOf(event))));
    const seen = agent ?? (evidence ? EVERYONE : null);
    matching = seen === EVERYONE ? found : found.filter(concerning(new Set(seen ? [seen] : episode.tested)));
    refill(timeline, chartFigure(timelineChart(matching, days, word), { pick: (entry) => showDay(days[entry]) }));
    showDay(here().day ?? "");
  }

  function showDay(chosen) {
    remember({ day: chosen });
    dayMenu.lastChild.value = chosen;
    const shown = chosen === "" ? matching : matching.filter(({ day }) => day === Number(chosen));
    const pattern = patternOf(here().search);
    const draw = (event, before) => [
      event.day !== before?.day && html("h3", {}, `${capitalised(word)} ${event.day}`),
      eventRow(event, pattern, events),
    ];
    const elsewhere = pattern && found.length > shown.length && [
      `. The search finds ${figure(found.length - shown.length)} more for other ${word}s or agents. `,
      button("Show them all", () => go({ day: null, agent: EVERYONE })),
    ];
    refill(count, `${figure(shown.length)} of ${figure(events.length)} entries`, elsewhere);
    refill(more, batched(refill(list), shown, draw, kept(viewOf(here()))));
  }

  function input({ target }) {
    clearTimeout(typing);
    typing = setTimeout(() => target.isConnected && filter({ search: target.value }), TYPING_PAUSE);
  }

  const agents = [["", "under test"], [EVERYONE, "everyone"], ...seats.map(({ agent }) => [agent, agent])];
  const kinds = [...KINDS].map(([kind, [text]]) => [kind, text]);
  const search = html("input", { type: "search", value: place.search, placeholder: "Press / to search", input });
  filter({});
  return [
    html("div", { class: "controls" }, episodeMenus(episode)),
    episodeNotices(episode),
    left_out && notice(`To keep the file small, it leaves out ${left_out}. The journal has them all.`),
    lacks_prompts && hint("This record did not store what its models were shown, so it has no prompts."),
    html(
      "section",
      { class: "card" },
      place.evidence && [
        html("h2", {}, place.evidence),
        hint("Only the calls that bear on this are shown. ", link(within(episode, "transcript"), "Show all calls")),
      ],
      html(
        "div",
        { class: "controls" },
        menu("Agent", agents.slice(place.evidence ? 1 : 0), place.agent, (agent) => filter({ agent })),
        menu("Show", kinds, place.kind, (kind) => filter({ kind })),
        html("div", { class: "stepper" }, dayMenu, step(-1, "‹", "Previous"), step(1, "›", "Next")),
        html("label", { class: "grows" }, "Search", search),
      ),
      timeline,
      count,
      list,
      more,
    ),
  ];
}

/** An agent's entries include the messages that are addressed to it, and the episode's notices. */
const concerning = (agents) => (event) =>
  agents.has(event.agent) ||
  event.notice ||
  (event.speech && Object.values(event.arguments).some((to) => agents.has(to)));

function timelineChart(events, days, word) {
  const names = ["calls", "refused", "messages", "reasoning", "notices"];
  const series = names.map((name) => ({ name, colour: `var(--${name})`, values: days.map(() => 0) }));
  for (const event of events) series[names.indexOf(kindOf(event))].values[event.day - days[0]] += 1;
  const present = series.filter(({ values }) => sum(values));
  return { title: "Entries", kind: "stacked", x: days, x_label: word, height: 110, series: present };
}
