// One player against another, seed by seed, with the doubt stated.

/** A player's lead over a rival in a measure, such as "mean", or undefined if they share no finished seed. */
function leadOf({ players, leads }, measure, player, rival) {
  const [own, other] = [players.indexOf(player), players.indexOf(rival)];
  if (own < other) return leads[measure][`${own} ${other}`];
  const lead = leads[measure][`${other} ${own}`];
  const minus = (value) => value && -value;
  const turned = ({ value, low, high, wins, losses, seeds }) =>
    ({ value: minus(value), low: minus(high), high: minus(low), wins: losses, losses: wins, seeds });
  return lead && turned(lead);
}

/** Why a lead can't be relied on, or "" if it can. */
function doubtAbout({ low, high, seeds }) {
  if (low == null) return `, on only ${counted(seeds, "seed")}`;
  return low <= 0 && high >= 0 ? ", which may be chance" : "";
}

function comparison(contest, player, rival, measure = "mean") {
  const lead = leadOf(contest, measure, player, rival);
  if (!lead) return `${player.label} and ${rival.label} have no finished seeds to compare`;
  if (lead.value < 0) return comparison(contest, rival, player, measure);
  const doubt = doubtAbout(lead);
  const gap = `${doubt ? "is ahead of" : "beats"} ${rival.label} by ${figure(lead.value, contest.unit)}`;
  const claim = lead.value ? gap : `is level with ${rival.label}`;
  const tally = lead.low == null ? "" : `: of ${lead.seeds} seeds it wins ${lead.wins} and loses ${lead.losses}`;
  return `${player.label} ${claim}${doubt}${tally}`;
}

function verdict(contest) {
  const [first, second] = contest.players.filter(({ mean }) => mean);
  if (!first) return "No episode has finished yet";
  if (!second) return `${first.label} scores ${figure(first.mean.value, contest.unit)}`;
  return comparison(contest, first, second);
}

/** Says so if a player owes its place to gains that the audit disallows. */
function auditNotice(contest) {
  const known = contest.players.filter(({ audit }) => Object.values(audit).every(Boolean));
  const rankedBy = (name) => known.toSorted((a, b) => b.audit[name].value - a.audit[name].value);
  const [before = [], after] = contest.audit.map(rankedBy);
  const isOvertaken = (player, at) =>
    contest.audit.every((name) => player.audit[name].value !== after[at].audit[name].value);
  const place = before.findIndex(isOvertaken);
  if (place < 0) return null;
  const account = (name) => ` In ${spaced(name)}, ${comparison(contest, before[place], after[place], name)}.`;
  return notice(`The audit ${place ? "changes" : "reverses"} the order.`, contest.audit.map(account));
}

function estimateCell(estimate, unit, { signed, kind } = {}) {
  if (!estimate) return muted(NOTHING);
  const end = (name) => number(estimate[name], unit, { name, text: figure(estimate[name]) });
  return [
    html("b", { class: kind }, number(estimate.value, unit, { signed })),
    estimate.low != null && html("small", {}, end("low"), " to ", end("high")),
  ];
}

function leadCell(lead, unit) {
  if (!lead) return muted(NOTHING);
  const count = (name) => number(lead[name], "", { name });
  return [
    estimateCell(lead, unit, { signed: true, kind: !doubtAbout(lead) && (lead.value > 0 ? "good" : "bad") }),
    html("small", {}, "wins ", count("wins"), " of ", count("seeds")),
  ];
}
