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
}

/** Gives contests their numbers, and players a colour that is the same in every contest. */
function prepared({ contests }) {
  const labels = [...new Set(contests.flatMap(({ players }) => players.map(({ label }) => label)))];
  contests.forEach((contest, id) => {
    contest.id = id;
    const clash = new Set(contest.players.map(({ label }) => labels.indexOf(label) % COLOURS));
    contest.players.forEach((player, place) => {
      player.colour = colourOf(clash.size < contest.players.length ? place : labels.indexOf(player.label));
      for (const episode of player.episodes) episode.player = player;
    });
    contest.episodes = contest.players.flatMap(({ episodes }) => episodes);
    contest.seeds = [...new Set(contest.episodes.map(({ seed }) => seed))].sort((a, b) => a - b);
  });
  return contests;
}

const nameOf = (player) => html("span", { class: "player" }, swatch(player.colour), player.label);
const episodeOf = (player, seed) => player.episodes.find((episode) => episode.seed === seed);
const stateOf = ({ status, day }) => `${status} on day ${day}`;
