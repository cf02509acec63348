// The overview, and a contest's first page: who won, by how much, when, and on which seeds.

const INTERVALS = "Under each figure is its 95% bootstrap interval. Only finished episodes count.";
const MOST_DOTS = 100;
const ENOUGH_SEEDS = 5; // with fewer, a bootstrap interval is far too narrow

function overviewPage(contests) {
  const summary = (contest) =>
    card(link({ contest: contest.id }, contest.title), hint(verdict(contest)), leaderboard(contest));
  return [html("h1", {}, "Leaderboards"), hint(INTERVALS), contests.map(summary)];
}

function leaderboardPage(contest) {
  const pairing = contest.baseline ? ` Differences from ${contest.baseline} are taken seed by seed.` : "";
  return [
    card(verdict(contest), leaderboard(contest), hint(INTERVALS, pairing)),
    contest.has_costs && card("Net of inference", netTable(contest)),
    unfinishedCard(contest),
    html("section", { class: "card" }, scoreOverTime(contest)),
    card("Seed by seed", seedTable(contest)),
    html("section", { class: "card" }, folded("Settings", () => settings(contest))),
  ];
}

/** Why a player's difference from the baseline can't be relied on, or "" if it can. */
function doubtAbout({ low, high }, { pairs }) {
  if (pairs < ENOUGH_SEEDS) return `, on only ${counted(pairs, "seed")}`;
  return low <= 0 && high >= 0 ? ", which may be chance" : "";
}

function verdict({ players, baseline, unit }) {
  const [first, second] = players.filter(({ mean }) => mean);
  if (!first) return "No episode has finished yet";
  const isBaseline = first.label === baseline;
  const challenger = isBaseline ? second : first;
  const difference = challenger?.difference;
  if (!difference) return `${first.label} ${second ? "leads with" : "scores"} ${figure(first.mean.value, unit)}`;
  const [gap, other] = isBaseline ? [-difference.value, second.label] : [difference.value, baseline];
  if (!gap) return `${first.label} is level with ${other}`;
  const doubt = doubtAbout(difference, challenger);
  return `${first.label} ${gap > 0 ? "beats" : "trails"} ${other} by ${figure(Math.abs(gap), unit)}${doubt}`;
}

/** For a difference from the baseline, give the `challenger`. */
function estimateCell(estimate, unit, challenger) {
  if (!estimate) return muted(NOTHING);
  const { value, low, high } = estimate;
  const isClear = Boolean(challenger) && !doubtAbout(estimate, challenger);
  return [
    html("b", { class: isClear && (value > 0 ? "good" : "bad") }, figure(value, unit, Boolean(challenger))),
    low != null && html("small", {}, `${figure(low)} to ${figure(high)}`),
  ];
}

const versus = ({ baseline }) => (baseline ? [`vs ${baseline}`] : []);

function differenceCells({ baseline, unit }, player, difference) {
  if (!baseline) return [];
  return [player.label === baseline ? muted("baseline") : estimateCell(difference, unit, player)];
}

const scoresOf = ({ episodes }) =>
  episodes.filter(({ status }) => status === "finished").map(({ score }) => score);

function leaderboard(contest) {
  const range = extent(contest.players.flatMap(scoresOf));
  const cellsOf = (player) => [
    nameOf(player),
    estimateCell(player.mean, contest.unit),
    intervalStrip(player, range),
    ...differenceCells(contest, player, player.difference),
    estimateCell(player.iqm, contest.unit),
    html(
      "span",
      { class: player.finished < player.episodes.length && "warning" },
      `${player.finished} of ${player.episodes.length}`,
    ),
  ];
  const headings = ["Player", "Mean", "Episodes, mean and interval", ...versus(contest), "IQM", "Finished"];
  return table(headings, contest.players, cellsOf, "leaderboard");
}

function intervalStrip(player, range) {
  if (!player.mean) return null;
  const at = (value) => `${scale(range, [2, 98])(value)}%`;
  const { value, low, high } = player.mean;
  const dot = (score) => svg("circle", { class: "seed", cx: at(score), cy: 14, r: 3 });
  return svg(
    "svg",
    { class: "strip", height: 28, color: player.colour, "aria-hidden": "true" },
    svg("line", { class: "grid", x1: 0, x2: "100%", y1: 14, y2: 14 }),
    range[0] < 0 && range[1] > 0 && rule(0, { x1: at(0), x2: at(0), y1: 2, y2: 26 }),
    low != null && svg("line", { class: "interval", x1: at(low), x2: at(high), y1: 14, y2: 14 }),
    scoresOf(player).slice(0, MOST_DOTS).map(dot),
    svg("line", { class: "mean", x1: at(value), x2: at(value), y1: 4, y2: 24 }),
  );
}

function netTable(contest) {
  const cellsOf = (player) => [
    nameOf(player),
    player.finished ? dollars(player.cost) : NOTHING,
    player.finished && player.cost == null ? "unknown" : estimateCell(player.net, contest.unit),
    ...differenceCells(contest, player, player.net_difference),
  ];
  return table(["Player", "Cost a seat and episode", "Net mean", ...versus(contest)], contest.players, cellsOf);
}

const episodeLink = (contest, episode, ...text) =>
  link({ contest: contest.id, page: "episode", episode: episode.id }, text);

function unfinishedCard(contest) {
  const unfinished = contest.episodes.filter(({ status }) => status !== "finished");
  const cellsOf = (episode) => [
    nameOf(episode.player),
    episodeLink(contest, episode, `seed ${episode.seed}`),
    html("span", { class: "warning" }, stateOf(episode)),
    figure(episode.score, contest.unit),
    html("span", { class: "words" }, episode.message || "It is still running, or was killed."),
  ];
  const headings = ["Player", "Episode", "State", "Score so far", "Why"];
  const title = counted(unfinished.length, "unfinished episode");
  return unfinished.length > 0 && card(title, table(headings, unfinished, cellsOf, "wordy"));
}

function scoreOverTime({ players, headline, unit }) {
  const days = Math.max(...players.map(({ curve }) => curve.values.length));
  const series = players.map(({ label, colour, curve, finished }) => ({
    name: finished ? label : `${label} (unfinished)`,
    dashed: !finished,
    colour,
    ...curve,
  }));
  return chartFigure({
    title: "Score over time",
    kind: "line",
    x: [...Array(days).keys()],
    x_label: "day",
    y_label: `mean and range of ${spaced(headline)}${unit && ` (${unit})`}`,
    height: 280,
    series,
  });
}

function seedTable(contest) {
  function cellsOf(seed) {
    const played = contest.players.map(({ episodes }) => episodes.filter((episode) => episode.seed === seed));
    const best = Math.max(...scoresOf({ episodes: played.flat() }));
    const cell = (episode) => {
      const score = html(episode.score === best ? "b" : "span", {}, figure(episode.score, contest.unit));
      const state = html("span", { class: "warning" }, stateOf(episode));
      return html("div", {}, episodeLink(contest, episode, episode.status === "finished" ? score : state));
    };
    return [seed, ...played.map((episodes) => (episodes.length ? episodes.map(cell) : NOTHING))];
  }
  return table(["Seed", ...contest.players.map(nameOf)], contest.seeds, cellsOf, "compact");
}

function settings({ market, version, tested, config }) {
  const exact = Object.entries(config).map(([name, value]) => [name, JSON.stringify(value)]);
  return tree({ market: `${market}-v${version}`, "seats under test": tested, ...Object.fromEntries(exact) });
}
