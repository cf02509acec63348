// Why one player won: the same seed side by side, and the figures in which the two differ.

async function whyPage(contest, place) {
  const left = playerOf(contest, place.player) ?? contest.players[0];
  const rivals = [playerOf(contest, place.rival), usualRival(contest), ...contest.players];
  const right = rivals.find((player) => player && player !== left);
  const pair = right ? [left, right] : [left];
  const shared = contest.seeds.find((seed) => pair.every((player) => episodeOf(player, seed)));
  const seed = contest.seeds.includes(place.seed) ? place.seed : (shared ?? left.episodes[0].seed);
  const met = contest.arena && right && episodeOf({ episodes: meetings(left, right) }, seed, place.folder);
  const episodes = pair.map((player) => episodeOf(player, seed, met ? met.folder : place.folder));
  const controls = html(
    "div",
    { class: "controls" },
    playerMenu("Player", contest, left, "player"),
    right && playerMenu("Beside", { players: contest.players.filter((each) => each !== left) }, right, "rival"),
    menu("Seed", contest.seeds.map((each) => [each, each]), seed, (chosen) => go({ seed: chosen })),
  );
  remember({ player: left.key, rival: right?.key, seed });
  const details = await Promise.all(episodes.map((episode) => episode && unpack(`details-${episode.id}`)));
  return [
    controls,
    right && (contest.joint ? hint(NO_LEAD) : card(comparison(contest, left, right), intervalHint(contest, left, right))),
    card(`Seed ${seed}, side by side`, sideBySide(pair, episodes, details, place)),
    differences(contest, pair, episodes, { ...place, seed }),
  ];
}

function intervalHint(contest, left, right) {
  const lead = leadOf(contest, "mean", left, right);
  if (lead?.low == null) return hint("An interval takes five seeds that both have finished.");
  const [low, high] = [lead.low, lead.high].map((end) => figure(end, contest.unit, true));
  return hint(`The 95% interval of ${left.label} less ${right.label} is ${low} to ${high}.`);
}

/** Rows of each side's chart. Titles may hold figures, so they pair charts only where one side lacks some. */
function pairedCharts(sides) {
  const longest = sides.reduce((a, b) => (b.length > a.length ? b : a));
  const peer = (charts, { title }, order) =>
    charts.length === longest.length ? charts[order] : charts.find((chart) => chart.title === title);
  return longest.map((chart, order) => onOneAxis(sides.map((charts) => peer(charts, chart, order))));
}

function sideBySide(pair, episodes, details, place) {
  function heading(episode, side) {
    const result = episode && [episode.meeting && muted(episode.meeting), episodeLink(episode, resultOf(episode))];
    const name = html("h3", {}, nameOf(pair[side]), result);
    return html("div", {}, name, episode && [tableLinks(episode, details[side]), episodeNotices(episode)]);
  }
  function row(charts) {
    const group = chartGroup(charts.filter(Boolean));
    const missing = (side) => hint(episodes[side] ? "No such picture." : "No episode.");
    const picture = (chart, side) => (chart ? episodeChart(chart, episodes[side], place, group) : missing(side));
    const whose = (side) => html("div", { class: "whose" }, nameOf(pair[side]));
    return charts.map((chart, side) => html("div", {}, whose(side), picture(chart, side)));
  }
  const warnings = [...new Set(details.flatMap((each) => each?.warnings ?? []))];
  const rows = [episodes.map(heading), pairedCharts(details.map((each) => each?.charts ?? [])).map(row)];
  const pairs = html("div", { class: "pairs", style: `--sides: ${pair.length}` }, rows);
  return [warnings.map((warning) => notice(warning)), pairs];
}

/** Over the seeds that both finished, or else over the chosen seed as far as it got. */
function differences(contest, pair, episodes, place) {
  const finished = pair.map((player) => player.episodes.filter(isFinished));
  const seeds = finished.map((side) => new Set(side.map(({ seed }) => seed)));
  const shared = new Set(contest.seeds.filter((seed) => seeds.every((side) => side.has(seed))));
  const isStopped = episodes.some((each) => each && !isFinished(each));
  const isOverAll = shared.size > 0 && !isStopped && place.over !== "seed";
  const sides = isOverAll
    ? finished.map((side) => side.filter(({ seed }) => shared.has(seed)))
    : episodes.map((episode) => (episode ? [episode] : []));
  function rowOf(path, column) {
    const known = sides.map((side) => side.map(({ figures }) => figures[column]).filter((value) => value != null));
    const mean = (values) => (values.length ? sum(values) / values.length : null);
    return { path, counts: known.map(({ length }) => length), means: known.map(mean) };
  }
  const rows = contest.paths.map(rowOf).filter(({ means: [own, other = null] }) => own !== other);

  function cellsOf({ path, counts, means }) {
    const largest = Math.max(...means.map(Math.abs)) || 1;
    function cell(value, side) {
      if (value == null) return muted(NOTHING);
      const style = `width: ${(100 * Math.abs(value)) / largest}%; color: ${pair[side].colour}`;
      return [
        counts[side] < sides[side].length && muted(`in ${counts[side]} of ${sides[side].length}: `),
        number(value),
        html("div", { class: value < 0 ? "meter negative" : "meter", style }),
      ];
    }
    const gap = (other) => number(means.includes(null) ? null : means[0] - other, "", { signed: true });
    return [pathName(path.slice(1)) || spaced(path[0]), ...means.map(cell), ...means.slice(1).map(gap)];
  }

  function section([topic, items]) {
    const headings = ["", ...pair.map(nameOf), ...pair.slice(1).map(() => "Difference")];
    return folded(spaced(topic), () => table(topic, headings, items, cellsOf, { kind: "compact even" }), true);
  }

  const choices = [["seed", `seed ${place.seed}${isStopped ? ", as far as each got" : ""}`]];
  if (shared.size && !isStopped) choices.unshift(["", `${counted(shared.size, "seed")} finished by each`]);
  return card(
    "Where they differ",
    html("div", { class: "controls" }, menu("Over", choices, isOverAll ? "" : "seed", (over) => go({ over }))),
    hint("Means over the seats under test. Rows in which the two agree are left out."),
    [...Map.groupBy(rows, ({ path }) => path[0])].map(section),
  );
}
