// Why one player won: the same seed side by side, and the figures in which the players differ.

async function whyPage(contest, place) {
  return [await sideBySide(contest, place), differences(contest)];
}

async function sideBySide(contest, place) {
  const { players, seeds, baseline } = contest;
  const left = players[place.left] ?? players[0];
  const rivals = players.filter((player) => player !== left);
  const right = players[place.right] ?? rivals.find(({ label }) => label === baseline) ?? rivals[0];
  const pair = right ? [left, right] : [left];
  const shared = seeds.find((seed) => pair.every((player) => episodeOf(player, seed)));
  const seed = seeds.includes(place.seed) ? place.seed : (shared ?? seeds[0]);
  const episodes = pair.map((player) => episodeOf(player, seed));
  const details = await Promise.all(episodes.map((episode) => episode && unpack(`details-${episode.id}`)));

  const choices = players.map(({ label }, order) => [order, label]);
  const controls = html(
    "div",
    { class: "controls" },
    menu("Player", choices, players.indexOf(left), (chosen) => go({ left: chosen })),
    right && menu("Beside", choices, players.indexOf(right), (chosen) => go({ right: chosen })),
    menu("Seed", seeds.map((each) => [each, each]), seed, (chosen) => go({ seed: chosen })),
  );
  const heading = (episode, side) =>
    html("h3", {}, nameOf(pair[side]), episode ? episodeLink(contest, episode, resultOf(contest, episode)) : null);
  const pictures = Math.max(...details.map((each) => each?.charts.length ?? 0));
  const row = (order) => {
    const charts = details.map((each) => each?.charts[order]);
    const peers = charts.filter(Boolean);
    const cell = (chart, side) =>
      html(
        "div",
        {},
        html("div", { class: "whose" }, nameOf(pair[side])),
        chart ? chartFigure(chart, { peers }) : hint(episodes[side] ? "No such picture." : "No episode."),
      );
    return charts.map(cell);
  };
  const warning = details.find((each) => each?.warning)?.warning;
  const rows = [episodes.map(heading), [...Array(pictures).keys()].map(row)];
  const pairs = html("div", { class: "pairs", style: `--sides: ${pair.length}` }, rows);
  return card("One seed, side by side", controls, warning && notice(warning), pairs);
}

function differences({ players, figures, episodes }) {
  const contenders = players.filter(({ finished }) => finished).length;
  const varies = ({ means }) => {
    const values = means.filter(Boolean).map(({ value }) => value);
    return contenders === 1 || values.length < contenders || new Set(values).size > 1;
  };
  const topics = new Map();
  for (const row of figures.filter(varies)) {
    if (!topics.has(row.path[0])) topics.set(row.path[0], []);
    topics.get(row.path[0]).push(row);
  }

  function cellsOf({ path, means }) {
    const largest = Math.max(...means.map((mean) => Math.abs(mean?.value ?? 0))) || 1;
    const cell = (mean, order) => {
      if (!mean) return muted(NOTHING);
      const { colour, finished } = players[order];
      const style = `width: ${(100 * Math.abs(mean.value)) / largest}%; color: ${colour}`;
      return [
        mean.episodes < finished && muted(`in ${mean.episodes} of ${finished}: `),
        figure(mean.value),
        html("div", { class: mean.value < 0 ? "meter negative" : "meter", style }),
      ];
    };
    return [pathName(path.slice(1)) || spaced(path[0]), ...means.map(cell)];
  }

  const section = ([topic, rows]) =>
    folded(spaced(topic), () => table(["", ...players.map(nameOf)], rows, cellsOf, "compact even"), true);
  const about = "Means over finished episodes and the seats under test. Rows in which all agree are left out.";
  const isEmpty = !episodes.some(({ status }) => status === "finished");
  return card("Where they differ", hint(isEmpty ? "No episode has finished yet." : about), [...topics].map(section));
}
