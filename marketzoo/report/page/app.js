// Draws the page that the address names.

const PAGES = new Map([
  ["", ["Leaderboard", leaderboardPage]],
  ["why", ["Why", whyPage]],
  ["episode", ["Episode", episodePage]],
  ["transcript", ["Transcript", transcriptPage]],
]);

const main = document.querySelector("main");
const pageTabs = html("nav", { class: "tabs", "aria-label": "Pages" });

const tab = (place, text, isCurrent) => filled(link(place, text), { "aria-current": isCurrent && "page" }, []);

function contestTabs(contests, current, place) {
  const shortName = ({ title }) => title.slice(0, title.lastIndexOf(": "));
  const isShared = (contest) => contests.some((other) => other !== contest && shortName(other) === shortName(contest));
  const contestTab = (contest) =>
    tab(carried(contest, place), isShared(contest) ? contest.title : shortName(contest), contest === current);
  const all = tab({ ...(current ? carried(current, place) : place), contest: null }, "All", !current);
  return contests.length > 1 && [all, contests.map(contestTab)];
}

const pageOf = (place) => (PAGES.has(place.page) ? place.page : "");
const contestOf = (contests, place) =>
  contests.length === 1 ? contests[0] : contests.find(({ key }) => key === place.contest);

/** Tabs carry the reader's choices, so they are drawn again whenever those change. */
function drawTabs(contests) {
  const place = here();
  const contest = contestOf(contests, place);
  const pageTab = ([page, [text]]) => tab({ ...carried(contest, place), page }, text, page === pageOf(place));
  refill(document.getElementById("contests"), contestTabs(contests, contest, place));
  refill(pageTabs, contest && [...PAGES].map(pageTab));
}

/** Says so if the address names something that this report lacks, since something else is then shown. */
function missingNotice(contest, { contest: key, page, player: name, rival, seed }) {
  const player = contest && playerOf(contest, name);
  const lacks = (each) => each && contest && !playerOf(contest, each) && `the player ${each}`;
  const hasSeed = () => (player && page && page !== "why" ? episodeOf(player, seed) : contest.seeds.includes(seed));
  const missing = [
    key && key !== contest?.key && "the leaderboard",
    lacks(name),
    lacks(rival),
    seed && contest && !hasSeed() && `seed ${seed}${player ? ` of ${player.label}` : ""}`,
  ].find(Boolean);
  return missing && notice(`This report does not hold ${missing} that the link names, so it shows something else.`);
}

async function contestPage(contest, place) {
  remember({ contest: contest.key });
  return [html("h1", {}, contest.title), pageTabs, await PAGES.get(pageOf(place))[1](contest, place)];
}

const failure = (error) =>
  notice(`This can't be shown. The file may be cut short, or the browser older than mid-2024. (${error})`);

let latestDrawing = 0;

async function show(contests) {
  const [place, drawing] = [here(), ++latestDrawing];
  const contest = contestOf(contests, place);
  main.setAttribute("aria-busy", "true");
  const page = contest ? await contestPage(contest, place).catch(failure) : overviewPage(contests, place);
  if (drawing !== latestDrawing) return;

  // Someone who is working a menu with the keyboard keeps their place in it.
  const menuInUse = document.activeElement.matches("select") && document.activeElement.name;
  const scrolled = scrollY;
  drawTabs(contests);
  refill(main, missingNotice(contest, place), page);
  refitAll();
  main.setAttribute("aria-busy", "false");
  document.title = `${contest?.title ?? "Leaderboards"} · marketzoo`;
  (main.querySelector(`select[name="${menuInUse}"]`) ?? main).focus({ preventScroll: true });
  scrollTo(0, menuInUse ? scrolled : 0);
}

document.getElementById("theme").addEventListener("click", () => {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
});

addEventListener("keydown", (event) => {
  const search = main.querySelector("input[type=search]");
  if (event.key !== "/" || !search || event.target === search) return;
  event.preventDefault();
  search.focus();
});

unpack("index").then((index) => {
  const contests = prepared(index);
  addEventListener("hashchange", () => show(contests));
  addEventListener("remembered", () => drawTabs(contests));
  return show(contests);
}).catch((error) => refill(main, failure(error)));
