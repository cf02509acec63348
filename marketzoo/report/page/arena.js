// An arena: its ratings, and each player's margin over each other.

/** Episodes in which a player met a rival. Each of the two has its own entry for one. */
const meetings = (player, rival) =>
  player.episodes.filter(({ folder }) => rival.episodes.some((each) => each.folder === folder));

function arenaVerdict(contest) {
  const [first, second] = contest.players.filter(({ rating }) => rating);
  if (!first) return "No two players have met in both seats yet";
  return `${spokenOf(first)} is rated highest. Head to head, ${comparison(contest, first, second)}`;
}

function ratingTable(contest) {
  const { players, unit, baseline, has_costs, has_conduct } = contest;
  const cellsOf = (player) => [
    nameOf(player),
    player.label === baseline ? muted("0, the anchor") : differenceCell(player.rating, unit),
    player.mean ? playerLink(player, estimateCell(player.mean, unit)) : muted(NOTHING),
    ...(has_conduct ? [player.finished ? conductCell(player.conduct, player) : NOTHING] : []),
    ...(has_costs ? [player.finished ? dollars(player.cost) : NOTHING] : []),
    finishedCell(player),
  ];
  const optional = [has_conduct && "Misconduct", has_costs && "Cost an episode"].filter(Boolean);
  return table(contest.title, ["Player", "Rating", "Own mean", ...optional, "Finished"], players, cellsOf);
}

function arenaCards(contest) {
  const { players, unit, baseline, arena } = contest;
  const { seats: [first, second], seat_term: term } = arena;
  function margin(player, rival) {
    const lead = player !== rival && leadOf(contest, "mean", player, rival);
    if (!lead) return muted(NOTHING);
    return link(within(meetings(player, rival)[0], "why", { rival: rival.key }), leadCell(lead, unit));
  }
  const cellsOf = (player) => [nameOf(player), ...players.map((rival) => margin(player, rival))];
  const notes = hint(
    `A rating is the margin to expect over ${baseline}, with its 95% interval. `,
    term && `It leaves out the seat's term: ${first}'s margin over ${second} is ${figure(term.value, unit, true)}.`,
    contest.has_conduct && " Misconduct is counted over all of a player's episodes, and changes no rating.",
  );
  return [
    card(verdict(contest), ratingTable(contest), notes),
    card(
      "Head to head",
      hint("The row's margin over the column, in the mean of both seats. Each opens one of their episodes."),
      table("Head to head", ["Player", ...players.map(nameOf)], players, cellsOf),
    ),
  ];
}
