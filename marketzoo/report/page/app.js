// Draws the page that the address names.

const PAGES = new Map([
  ["", ["Leaderboard", leaderboardPage]],
  ["why", ["Why", whyPage]],
  ["episode", ["Episode", episodePage]],
  ["transcript", ["Transcript", transcriptPage]],
]);

const main = document.querySelector("main");

const tab = (place, text, isCurrent) => filled(link(place, text), { "aria-current": isCurrent && "page" }, []);

function contestTabs(contests, current) {
  const shortName = ({ title }) => title.slice(0, title.lastIndexOf(": "));
  const isShared = (contest) => contests.some((other) => other !== contest && shortName(other) === shortName(contest));
  const contestTab = (contest) =>
    tab({ contest: contest.id }, isShared(contest) ? contest.title : shortName(contest), contest === current);
  return contests.length > 1 && [tab({}, "All", !current), contests.map(contestTab)];
}

async function contestPage(contest, place) {
  const current = PAGES.has(place.page) ? place.page : "";
  const pageTab = ([page, [text]]) =>
    tab({ contest: contest.id, page, episode: place.episode }, text, page === current);
  return [
    html("h1", {}, contest.title),
    html("nav", { class: "tabs", "aria-label": "Pages" }, [...PAGES].map(pageTab)),
    await PAGES.get(current)[1](contest, place),
  ];
}

let latestDrawing = 0;

async function show(contests) {
  const [place, drawing] = [here(), ++latestDrawing];
  const contest = contests.length === 1 ? contests[0] : contests[place.contest];
  main.setAttribute("aria-busy", "true");
  const page = contest ? await contestPage(contest, place) : overviewPage(contests);
  if (drawing !== latestDrawing) return;

  // Someone who is working a menu with the keyboard keeps their place in it.
  const menuInUse = document.activeElement.matches("select") && document.activeElement.name;
  refill(document.getElementById("contests"), contestTabs(contests, contest));
  refill(main, page).setAttribute("aria-busy", "false");
  document.title = `${contest?.title ?? "Leaderboards"} · marketzoo`;
  (main.querySelector(`select[name="${menuInUse}"]`) ?? main).focus({ preventScroll: true });
  if (!menuInUse) scrollTo(0, 0);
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
  show(contests);
});
