// Draws the page that the address names.

/** Each page's name, what draws it, and the choices that are its own. */
const PAGES = new Map([
  ["", ["Leaderboard", leaderboardPage, []]],
  ["why", ["Why", whyPage, ["over"]]],
  ["episode", ["Episode", episodePage, ["table", "where", "largest"]]],
  ["transcript", ["Transcript", transcriptPage, ["agent", "kind", "search", "evidence"]]],
]);

/** Where the reader last was in each leaderboard and on each of its pages, and how far down each view. */
const [lastInContest, lastOnPage, scrolls] = [new Map(), new Map(), new Map()];
let currentView;

const main = document.querySelector("main");
const pageTabs = html("nav", { class: "tabs", "aria-label": "Pages" });

const tab = (place, text, isCurrent) => filled(link(place, text), { "aria-current": isCurrent && "page" }, []);

function contestTabs(contests, current, place) {
  const shortName = ({ title }) => title.slice(0, title.lastIndexOf(": "));
  const isShared = (contest) => contests.some((other) => other !== contest && shortName(other) === shortName(contest));
  const placeIn = (contest) => (contest !== current && lastInContest.get(contest)) || carried(contest, place);
  const contestTab = (contest) =>
    tab(placeIn(contest), isShared(contest) ? contest.title : shortName(contest), contest === current);
  const all = tab({ ...lastInContest.get(undefined), contest: null }, "All", !current);
  return contests.length > 1 && [all, contests.map(contestTab)];
}

const pageOf = (place) => (PAGES.has(place.page) ? place.page : "");
const contestOf = (contests, place) =>
  contests.length === 1 ? contests[0] : contests.find(({ key }) => key === place.contest);

function ownChoices(place) {
  const [, , names] = PAGES.get(pageOf(place));
  return Object.fromEntries(names.map((name) => [name, place[name]]));
}

/** All in an address that decides what its page holds. */
function viewOf(place) {
  const { contest, page, player, seed, day } = place;
  const shared = { ...(page && { player, seed }), ...(page === "transcript" && { day }) };
  return addressOf({ contest, page, ...shared, ...ownChoices(place) });
}

/** A page's tab leads back to the choices that were made there. On the page itself, it clears them. */
function pageTab(contest, place, page, text) {
  const [last, isCurrent] = [lastOnPage.get(`${contest.key} ${page}`), page === pageOf(place)];
  const choices = last && !isCurrent ? ownChoices(last) : {};
  if (last?.player !== place.player || last?.seed !== place.seed) delete choices.evidence;
  return tab({ ...carried(contest, place), page, ...choices }, text, isCurrent);
}

/** Tabs carry the reader's choices, so they are drawn again whenever those change. */
function drawTabs(contests) {
  const place = here();
  const contest = contestOf(contests, place);
  lastInContest.set(contest, place);
  lastOnPage.set(`${contest?.key} ${pageOf(place)}`, place);
  currentView = viewOf(place);
  refill(document.getElementById("contests"), contestTabs(contests, contest, place));
  refill(pageTabs, contest && [...PAGES].map(([page, [text]]) => pageTab(contest, place, page, text)));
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
  if (main.ariaBusy === "false") scrolls.set(currentView, scrollY);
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
  scrollTo(0, menuInUse ? scrolled : (scrolls.get(currentView) ?? 0));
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

history.scrollRestoration = "manual"; // a browser would scroll before the page is drawn

unpack("index").then((index) => {
  const contests = prepared(index);
  addEventListener("hashchange", () => show(contests));
  addEventListener("remembered", () => drawTabs(contests));
  return show(contests);
}).catch((error) => refill(main, failure(error)));
