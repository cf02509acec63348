// One episode: its pictures, every seat's scores, and the diagnostics.

const MOST_SCORE_COLUMNS = 7;

const notice = (text) => html("p", { class: "notice" }, text);
const resultOf = ({ unit }, episode) =>
  episode.status === "finished" ? figure(episode.score, unit) : stateOf(episode);
const chosenEpisode = ({ episodes }, place) =>
  episodes.find(({ id }) => String(id) === place.episode) ?? episodes[0];

/** Another player is shown on the same seed, if it played that. */
function episodeMenus(contest, episode) {
  const { players } = contest;
  const show = (chosen) => go({ episode: chosen });
  const showPlayer = (order) => show((episodeOf(players[order], episode.seed) ?? players[order].episodes[0]).id);
  const seeds = episode.player.episodes.map((each) => [each.id, `${each.seed} (${resultOf(contest, each)})`]);
  return [
    menu("Player", players.map(({ label }, order) => [order, label]), players.indexOf(episode.player), showPlayer),
    menu("Seed", seeds, episode.id, show),
  ];
}

function haltNotice(episode) {
  const reason = episode.message ? `: ${episode.message}` : ".";
  return episode.status !== "finished" && notice(`Not scored. It is recorded as ${stateOf(episode)}${reason}`);
}

async function episodePage(contest, place) {
  const episode = chosenEpisode(contest, place);
  const { folder, seats, charts, days, findings, warning } = await unpack(`details-${episode.id}`);
  const transcript = { contest: contest.id, page: "transcript", episode: episode.id };
  const picture = (chart) => {
    const dayAt = (entry) => (chart.x.length === days ? entry : chart.x[entry]); // a market may count from 1
    const pick = chart.x_label === "day" ? (entry) => go({ ...transcript, day: dayAt(entry) }) : null;
    return html("div", { class: "card" }, chartFigure(chart, { pick }));
  };
  const finding = ([topic, found]) => folded(spaced(topic), () => tree(found), contest.tested.length <= 2);
  const allScores = () => tree(Object.fromEntries(seats.map(({ agent, scores }) => [agent, scores])));
  return [
    html("div", { class: "controls" }, episodeMenus(contest, episode), muted(folder)),
    haltNotice(episode),
    warning && notice(warning),
    html("div", { class: "pictures" }, charts.map(picture)),
    card("Seats", seatTable(contest, seats, transcript), folded("all scores", allScores)),
    seats.some(({ usage }) => usage) && card("Inference", usageTable(seats)),
    Object.keys(findings).length > 0 && card("Diagnostics", Object.entries(findings).map(finding)),
  ];
}

function seatTable({ tested, headline }, seats, transcript) {
  const numbers = seats.flatMap(({ scores }) => Object.keys(scores).filter((name) => !isNested(scores[name])));
  const names = [...new Set([headline, ...numbers])].slice(0, MOST_SCORE_COLUMNS);
  const isTested = ({ agent }) => tested.includes(agent);
  const cellsOf = (seat) => [
    [link({ ...transcript, agent: seat.agent }, seat.agent), isTested(seat) && tag("under test")],
    seat.player,
    ...names.map((name) => tree(seat.scores[name])),
  ];
  const ordered = [...seats].sort((a, b) => isTested(b) - isTested(a));
  return table(["Seat", "Player", ...names.map(spaced)], ordered, cellsOf, "compact");
}

const tag = (text) => html("span", { class: "tag" }, text);

function usageTable(seats) {
  const counts = ["requests", "input", "cached", "output", "reasoning", "faults", "filtered"];
  const cellsOf = ({ agent, usage, cost, options }) => [
    agent,
    ...counts.map((name) => (usage[name] == null ? "unknown" : figure(usage[name]))),
    dollars(cost),
    folded("show", () => tree(options)),
  ];
  return [
    table(["Seat", ...counts, "cost", "options"], seats.filter(({ usage }) => usage), cellsOf, "compact"),
    hint("Input, cached, output and reasoning are tokens. Faults and filtered requests are the provider's doing."),
  ];
}
