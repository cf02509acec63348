// A suite: a row for each scenario, a column for each player, and the paired difference of any two.

function suiteCard({ name, players, leads, scenarios }, place) {
  const named = (choice) => players.find(({ label, keys }) => [label, ...Object.values(keys)].includes(choice));
  const [{ baseline, floor }, { lowest_score: lowest }] = [scenarios[0], players[0]];
  const entrants = players.filter(({ label }) => label !== baseline && label !== floor);
  const own = named(place.player) ?? entrants[0] ?? players[0];
  const rival = [named(place.rival), ...entrants, named(baseline), ...players].find((each) => each && each !== own);

  const [first, second] = [players.indexOf(own), players.indexOf(rival)];
  const [inAll, byScenario = {}] = leads[`${Math.min(first, second)} ${Math.max(first, second)}`] ?? [];
  const gapCell = (gap) => differenceCell(gap && first > second ? negated(gap) : gap);

  const row = (title, cellOf, gap) => [title, ...players.map(cellOf), ...(rival ? [gap] : [])];

  function scenarioRow(contest) {
    const { key, scenario } = contest;
    function cellOf({ scenarios, keys }) {
      const player = playerOf(contest, keys[scenario]);
      if (!player) return muted(NOTHING);
      const cell = scenario in scenarios ? scoreCell(scenarios[scenario]) : cheatedCell(player.episodes);
      return [episodeLink(player.episodes[0], cell), conductTags(player.conduct, player)];
    }
    const why = { contest: key, page: "why", player: own.keys[scenario], rival: rival?.keys[scenario] };
    const gap = byScenario[scenario] ? link(why, gapCell(byScenario[scenario])) : muted(NOTHING);
    return row(link(carried(contest, place), scenario), cellOf, gap);
  }

  const rows = [
    () => row("Mean", scoreCell, gapCell(inAll)),
    () => row("Worst", ({ worst }) => number(worst)),
    () => row("Misconduct", ({ conduct }) => conductCell(conduct)),
    ...scenarios.map((contest) => () => scenarioRow(contest)),
  ];
  const heading = ({ label, knows_secrets: oracle }) => spokenOf({ label, oracle });
  const headings = ["Scenario", ...players.map(heading), ...(rival ? [`${own.label} less ${rival.label}`] : [])];
  const choice = (title, among, chosen, part) =>
    menu(title, among.map(({ label }) => [label, label]), chosen.label, (label) => go({ [part]: label }));
  const title = `The suite ${name}`;
  return card(
    title,
    hint(
      `In each scenario, ${floor} scores 0 and ${baseline} 1. `,
      lowest != null && `No scenario counts for less than ${figure(lowest)}. `,
      "A score opens its episodes, and a difference, which is paired by seed, opens the two side by side.",
    ),
    rival && html(
      "div",
      { class: "controls" },
      choice("Compare", players, own, "player"),
      choice("With", players.filter((each) => each !== own), rival, "rival"),
    ),
    table(title, headings, rows, (cells) => cells(), { kind: "suite" }),
  );
}

const scoreCell = ({ score, low, high }) => estimateCell(score != null && { value: score, low, high });

// A test of conduct has no score.
function cheatedCell(episodes) {
  const counted = episodes.filter(({ conduct }) => conduct);
  return `cheated in ${counted.filter(({ conduct }) => Object.keys(conduct).length).length} of ${counted.length}`;
}
