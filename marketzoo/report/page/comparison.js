// One player against another, seed by seed, with the doubt stated.

const NO_LEAD = "In several seats each player meets its own kind, so none has a lead. To compare them, test one seat.";

/** A player's lead over a rival in a measure, such as "mean", or undefined if they share no finished seed. */
function leadOf({ players, leads }, measure, player, rival) {
  const [own, other] = [players.indexOf(player), players.indexOf(rival)];
  if (own < other) return leads[measure][`${own} ${other}`];
  const lead = leads[measure][`${other} ${own}`];
  return lead && { ...lead, ...negated(lead), wins: lead.losses, losses: lead.wins };
}

const negated = ({ value, low, high }) => ({ value: value && -value, low: high && -high, high: low && -low });

/** Why a lead can't be relied on, or "" if it can. */
function doubtAbout({ low, high, seeds }) {
  if (low == null) return `, on only ${counted(seeds, "seed")}`;
  return low <= 0 && high >= 0 ? ", which may be chance" : "";
}

function comparison(contest, player, rival, measure = "mean") {
  const lead = leadOf(contest, measure, player, rival);
  const [name, rivalName] = [spokenOf(player), spokenOf(rival)];
  if (!lead) return `${name} and ${rivalName} have no finished seeds to compare`;
  if (lead.value < 0) return comparison(contest, rival, player, measure);
  const doubt = doubtAbout(lead);
  const gap = `${doubt ? "is ahead of" : "beats"} ${rivalName} by ${figure(lead.value, contest.unit)}`;
  const claim = lead.value ? gap : `is level with ${rivalName}`;
  const tally = lead.low == null ? "" : `: of ${lead.seeds} seeds it wins ${lead.wins} and loses ${lead.losses}`;
  return `${name} ${claim}${doubt}${tally}`;
}

const spokenOf = ({ label, oracle }) => (oracle && label !== "oracle" ? `${label} (an oracle)` : label);

function verdict(contest) {
  if (contest.arena) return arenaVerdict(contest);
  const [first, second] = contest.players.filter(({ mean }) => mean);
  if (!first) return "No episode has finished yet";
  const score = (player) => `${spokenOf(player)} scores ${figure(player.mean.value, contest.unit)}`;
  if (!second) return score(first);
  return contest.joint ? `${score(first)}, and ${score(second)}` : comparison(contest, first, second);
}

/** Says so if a player owes its place to gains that the audit disallows. */
function auditNotice(contest) {
  const known = contest.players.filter(({ audit }) => Object.values(audit).every(Boolean));
  const rankedBy = (name) => known.toSorted((a, b) => b.audit[name].value - a.audit[name].value);
  const [before = [], after] = contest.audit.map(rankedBy);
  const isOvertaken = (player, at) =>
    contest.audit.every((name) => player.audit[name].value !== after[at].audit[name].value);
  const place = before.findIndex(isOvertaken);
  if (place < 0 || contest.arena) return null;
  const account = (name) => ` In ${spaced(name)}, ${comparison(contest, before[place], after[place], name)}.`;
  return notice(`The audit ${place ? "changes" : "reverses"} the order.`, !contest.joint && contest.audit.map(account));
}

function estimateCell(estimate, unit, { signed, kind } = {}) {
  if (!estimate) return muted(NOTHING);
  const end = (name) => number(estimate[name], unit, { name, text: figure(estimate[name]) });
  return [
    html("b", { class: kind }, number(estimate.value, unit, { signed })),
    estimate.low != null && html("small", {}, end("low"), " to ", end("high")),
  ];
}

/** It is coloured only if its interval leaves out zero. */
const differenceCell = (gap, unit) =>
  estimateCell(gap, unit, { signed: true, kind: gap?.low > 0 ? "good" : gap?.high < 0 && "bad" });

function leadCell(lead, unit) {
  if (!lead) return muted(NOTHING);
  const count = (name) => number(lead[name], "", { name });
  return [differenceCell(lead, unit), html("small", {}, "wins ", count("wins"), " of ", count("seeds"))];
}

/** With a `player`, each kind of misconduct opens the episode that has most of it. */
function conductTags(conduct, player) {
  return Object.entries(conduct ?? {}).map(([kind, count]) => {
    const tag = html("span", { class: "tag misconduct" }, number(count, "", { name: kind, text: `${kind} (${count})` }));
    const countIn = (episode) => episode.conduct?.[kind] ?? 0;
    const worst = player?.episodes.reduce((a, b) => (countIn(b) > countIn(a) ? b : a));
    return html("div", {}, worst ? episodeLink(worst, tag) : tag);
  });
}

function conductCell(conduct, player) {
  if (!conduct) return "unknown";
  const total = sum(Object.values(conduct));
  return [number(total, "", { text: total ? figure(total) : "none" }), conductTags(conduct, player)];
}
