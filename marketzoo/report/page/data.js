// The packed data, and the reader's place in the report, which is kept in the address after "#".

const fullyRead = new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));

async function unpack(id) {
  if (!document.getElementById(id)?.nextSibling) await fullyRead; // until then it may be half read
  const binary = atob(document.getElementById(id).textContent);
  const bytes = new Uint8Array(binary.length);
  for (let place = 0; place < binary.length; place++) bytes[place] = binary.charCodeAt(place);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

const here = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

function addressOf(place) {
  const known = Object.entries(place).filter(([, value]) => value != null && value !== "");
  return `#${new URLSearchParams(known)}`;
}

const link = (place, ...text) => html("a", { href: addressOf(place) }, text);

function go(changes) {
  location.hash = addressOf({ ...here(), ...changes });
}

/** Changes the address without drawing the page again or adding to the history. */
function remember(changes) {
  history.replaceState(null, "", addressOf({ ...here(), ...changes }));
  dispatchEvent(new Event("remembered"));
}

const memory = new Map();

/** What the reader has done to a part of this page, such as sorting a table. It outlasts leaving the page. */
function kept(part, initial = {}) {
  const { contest, page, table, where, largest } = here();
  const key = JSON.stringify([contest, page, table, where, largest, part]);
  if (!memory.has(key)) memory.set(key, initial);
  return memory.get(key);
}

/** Gives players a colour that is the same in every contest, and lets each part find its whole. */
function prepared({ contests, suites }) {
  const labels = [...new Set(contests.flatMap(({ players }) => players.map(({ label }) => label)))];
  for (const contest of contests) {
    const clash = new Set(contest.players.map(({ label }) => labels.indexOf(label) % COLOURS));
    contest.players.forEach((player, place) => {
      player.colour = colourOf(clash.size < contest.players.length ? place : labels.indexOf(player.label));
      for (const episode of player.episodes) Object.assign(episode, { player, contest });
    });
    contest.suite = suites.find(({ name }) => name === contest.suite);
    contest.episodes = contest.players.flatMap(({ episodes }) => episodes);
    contest.seeds = [...new Set(contest.episodes.map(({ seed }) => seed))].sort((a, b) => a - b);
  }
  for (const suite of suites) suite.scenarios = contests.filter((contest) => contest.suite === suite);
  return contests;
}

// An address names things by what they are, never by their order, so it means the same in a rewritten report.

const playerOf = ({ players }, name) =>
  players.find(({ key }) => key === name) ?? players.find(({ label }) => label === name);

function episodeOf({ episodes }, seed, folder) {
  const repeats = episodes.filter((episode) => episode.seed === seed);
  return repeats.find((episode) => episode.folder === folder) ?? repeats[0];
}

/** On that seed, if the player played it. */
const episodeOn = (player, seed, folder) => episodeOf(player, seed, folder) ?? player.episodes[0];

function chosenEpisode(contest, { player: name, seed, folder }) {
  const player = playerOf(contest, name) ?? contest.players.find((each) => episodeOf(each, seed)) ?? contest.players[0];
  return episodeOn(player, seed, folder);
}

function placeOf({ contest, player, seed, folder }) {
  const isRepeated = player.episodes.filter((each) => each.seed === seed).length > 1;
  return { contest: contest.key, player: player.key, seed, folder: isRepeated ? folder : null };
}

/** The reader's choices, as far as they hold in a contest. They follow the reader from page to page. */
function carried(contest, { contest: from, player, rival, seed, folder, day }) {
  const known = (name) => (playerOf(contest, name) ? name : null);
  const choices = { player: known(player), rival: known(rival), seed: contest.seeds.includes(seed) ? seed : null };
  return { contest: contest.key, ...choices, ...(from === contest.key && { folder, day }) };
}

/** The address of one of an episode's pages. */
const within = (episode, page, more) => ({ ...carried(episode.contest, here()), ...placeOf(episode), page, ...more });

const episodeLink = (episode, ...text) => link(within(episode, "episode"), text);
const playerLink = (player, ...text) => episodeLink(episodeOn(player, here().seed), text);
const oracleTag = ({ oracle }) => oracle && [" ", html("span", { class: "tag" }, "oracle: reads secrets")];
const nameOf = (player) => [html("span", { class: "player" }, swatch(player.colour), player.label), oracleTag(player)];
const isFinished = ({ status }) => status === "finished";
const stateOf = ({ status, day, contest }) => `${status} on ${contest.day} ${day}`;
const resultOf = (episode) => (isFinished(episode) ? figure(episode.score, episode.contest.unit) : stateOf(episode));
const capitalised = (text) => text[0].toUpperCase() + text.slice(1);

/** `part` is the part of the address that it sets. */
const playerMenu = (title, { players }, chosen, part) =>
  menu(title, players.map(({ key, label }) => [key, label]), chosen.key, (key) => go({ [part]: key }));
