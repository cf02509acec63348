// The overview, and a contest's first page: who won, by how much, when, and on which seeds.

const INTERVALS =
  "Under a figure is its 95% interval by Student's t, given five seeds or more. Only finished episodes count.";
const MISCONDUCT = " Misconduct is counted over all of them, and is not taken off the score.";
const MOST_DOTS = 100;

function overviewPage(contests, place) {
  const summary = (contest) =>
    card(
      link(carried(contest, place), contest.title),
      hint(verdict(contest)),
      auditNotice(contest),
      contest.arena ? ratingTable(contest) : leaderboard(contest, usualRival(contest)),
    );
  const suites = [...new Set(contests.map(({ suite }) => suite))].filter(Boolean);
  const suiteCards = suites.map((suite) => suiteCard(suite, place));
  return [html("h1", {}, "Leaderboards"), hint(INTERVALS), suiteCards, contests.map(summary)];
}

function leaderboardPage(contest, place) {
  const rival = usualRival(contest) && (playerOf(contest, place.rival) ?? usualRival(contest));
  const controls = rival && html("div", { class: "controls" }, playerMenu("Compare with", contest, rival, "rival"));
  const pairing = rival ? ` Differences from ${rival.label} are taken seed by seed.` : contest.joint && ` ${NO_LEAD}`;
  const notes = hint(INTERVALS, contest.has_conduct && MISCONDUCT, pairing);
  return [
    contest.arena
      ? arenaCards(contest)
      : card(verdict(contest), auditNotice(contest), controls, leaderboard(contest, rival), notes),
    contest.suite?.scenarios.length === 1 && suiteCard(contest.suite, place),
    contest.has_costs && card("Net of inference", netTable(contest, rival)),
    unfinishedCard(contest),
    changesCard(contest),
    html("section", { class: "card" }, scoreOverTime(contest, place)),
    partsCard(contest),
    card("Seed by seed", seedTable(contest)),
    html("section", { class: "card" }, folded("Settings", () => settings(contest))),
  ];
}

const usualRival = ({ players, baseline, joint }) =>
  !joint && players.length > 1 && (players.find(({ label }) => label === baseline) ?? players[1]);

const versus = (rival) => (rival ? [`vs ${rival.label}`] : []);

function leadCells(contest, measure, player, rival) {
  if (!rival) return [];
  return [player === rival ? muted("baseline") : leadCell(leadOf(contest, measure, player, rival), contest.unit)];
}

const scoresOf = ({ episodes }) => episodes.filter(isFinished).map(({ score }) => score);

function leaderboard(contest, rival) {
  const { players, unit } = contest;
  const range = extent(players.flatMap(scoresOf));
  const beside = contest.audit.filter((name) => name !== contest.headline);
  const cellsOf = (player) => [
    nameOf(player),
    player.mean ? playerLink(player, estimateCell(player.mean, unit)) : muted(NOTHING),
    intervalStrip(player, range),
    ...leadCells(contest, "mean", player, rival),
    estimateCell(player.iqm, unit),
    ...beside.map((name) => estimateCell(player.audit[name], unit)),
    ...(contest.has_conduct ? [player.finished ? conductCell(player.conduct, player) : NOTHING] : []),
    finishedCell(player),
  ];
  const others = [...beside, ...(contest.has_conduct ? ["misconduct"] : [])].map((name) => capitalised(spaced(name)));
  const headings = ["Player", "Mean", "Episodes, mean and interval", ...versus(rival), "IQM", ...others, "Finished"];
  return table(contest.title, headings, players, cellsOf, { kind: "leaderboard" });
}

const finishedCell = ({ finished, episodes }) =>
  html("span", { class: finished < episodes.length && "warning" }, `${finished} of ${episodes.length}`);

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

function netTable(contest, rival) {
  const spent = ({ episodes }) => episodes.map((episode) => episode.spent);
  const cellsOf = (player) => [
    nameOf(player),
    player.finished ? dollars(player.cost) : NOTHING,
    player.finished && player.cost == null ? "unknown" : estimateCell(player.net, contest.unit),
    ...leadCells(contest, "net", player, rival),
    dollars(spent(player).includes(null) ? null : sum(spent(player))),
  ];
  const headings = ["Player", "Cost a seat and episode", "Net mean", ...versus(rival), "Spent, finished or not"];
  return table("Net of inference", headings, contest.players, cellsOf);
}

function unfinishedCard(contest) {
  const unfinished = contest.episodes.filter((episode) => !isFinished(episode));
  const cellsOf = (episode) => [
    nameOf(episode.player),
    episodeLink(episode, `seed ${episode.seed}`),
    html("span", { class: "warning" }, stateOf(episode)),
    number(episode.score, contest.unit),
    dollars(episode.spent),
    words(episode.reason),
  ];
  const headings = ["Player", "Episode", "State", "Score so far", "Spent", "Why"];
  const title = counted(unfinished.length, "unfinished episode");
  return unfinished.length > 0 && card(title, table(title, headings, unfinished, cellsOf, { kind: "wordy" }));
}

function changesCard({ episodes }) {
  const changed = episodes.filter(({ changes }) => changes.length);
  const cellsOf = (episode) => [
    nameOf(episode.player),
    episodeLink(episode, `seed ${episode.seed}`),
    words(episode.changes.join("\n")),
  ];
  const title = `${counted(changed.length, "episode")} in which a player changed`;
  const headings = ["Player", "Episode", "Change"];
  return changed.length > 0 && card(title, table(title, headings, changed, cellsOf, { kind: "wordy" }));
}

function scoreOverTime(contest, place) {
  const { players, headline, unit, day, first_day } = contest;
  const length = Math.max(...players.map(({ curve }) => curve.values.length));
  const days = Array.from({ length }, (_, entry) => first_day + entry);
  const episode = chosenEpisode(contest, place);
  const series = players.map((player) => ({
    name: player.finished ? player.label : `${player.label} (unfinished)`,
    dashed: !player.finished,
    colour: player.colour,
    link: { episode: episodeOn(player, episode.seed) },
    ...player.curve,
  }));
  const y_label = `mean and range of ${spaced(headline)}${unit && ` (${unit})`}`;
  const chart = { title: "Score over time", kind: "line", x: days, days, x_label: day, y_label, height: 280, series };
  const controls = html("div", { class: "controls below" }, muted(`Each ${day} opens in`), episodeMenus(episode));
  return [episodeChart(chart, episode, place), controls];
}

function partsCard({ players, parts }) {
  const shown = players.filter((player) => player.parts.some(Boolean));
  const series = shown.map((player) => ({
    name: player.label,
    colour: player.colour,
    link: { episode: episodeOn(player, here().seed) },
    values: player.parts.map((each) => each?.value),
  }));
  const title = "Behind the score";
  const chart = { title: "Means over all finished seeds", kind: "bar", x: parts.map(spaced), series };
  const cellsOf = (player) => [playerLink(player, nameOf(player)), ...player.parts.map((each) => estimateCell(each))];
  const pick = (entry, { link }) => link && (location.hash = addressOf(within(link.episode, "episode")));
  if (!shown.length) return null;
  return card(title, table(title, ["Player", ...chart.x], shown, cellsOf), chartFigure(chart, { pick }));
}

function seedTable(contest) {
  function cellsOf(seed) {
    const played = contest.players.map(({ episodes }) => episodes.filter((episode) => episode.seed === seed));
    const best = Math.max(...scoresOf({ episodes: played.flat() }));
    function cell(episode, repeat) {
      const score = number(episode.score, contest.unit, { name: repeat > 0 && `repeat ${repeat}` });
      const state = html("span", { class: "warning" }, stateOf(episode));
      const text = isFinished(episode) ? html(episode.score === best ? "b" : "span", {}, score) : state;
      return html("div", {}, episodeLink(episode, text), episode.meeting && html("small", {}, episode.meeting));
    }
    return [seed, ...played.map((episodes) => (episodes.length ? episodes.map(cell) : NOTHING))];
  }
  return table("Seed by seed", ["Seed", ...contest.players.map(nameOf)], contest.seeds, cellsOf, { kind: "compact" });
}

function settings({ market, version, tested, arena, config }) {
  const exact = Object.entries(config).map(([name, value]) => [name, JSON.stringify(value)]);
  const first = { market: `${market}, version ${version}`, "seats under test": arena?.seats ?? tested };
  return tree("settings", { ...first, ...Object.fromEntries(exact) });
}
