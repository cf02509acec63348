// A transcript's entries: how each is drawn, and its words for the search.

const LONGEST_INLINE = 200;
const REFUSED = "Refused: ";

const kindOf = ({ notice, note, error, speech }) =>
  notice ? "notices" : note ? "reasoning" : error ? "refused" : speech ? "messages" : "calls";

/** JSON without its quotes and escapes, so that text reads, and is found, as it was written. */
function inline(value, depth = 0) {
  if (!isNested(value)) return String(value);
  if (Array.isArray(value)) return `[${value.map((inner) => inline(inner, depth + 1)).join(", ")}]`;
  const pairs = Object.entries(value).map(([name, inner]) => `${name}: ${inline(inner, depth + 1)}`);
  return depth ? `{${pairs.join(", ")}}` : pairs.join(", ");
}

/** Puts beside each id what the market calls it. */
function named(value, names, field) {
  if (Array.isArray(value)) return value.map((inner) => named(inner, names, field));
  const entry = ([key, inner]) => [key, named(inner, names, key)];
  if (isNested(value)) return Object.fromEntries(Object.entries(value).map(entry));
  const isNamed = Object.hasOwn(names, field) && Object.hasOwn(names[field], value);
  return isNamed ? `${value} (${names[field][value]})` : value;
}

function factsOf({ note, usage, cost, faults, cut_off, filtered, prompt_cut, repairs, mistake, unusable }) {
  const facts = [
    note,
    usage && `${figure(usage.input)} tokens in, ${figure(usage.output)} out`,
    cost && figure(cost, "$"),
    faults && `retried: ${faults}`,
    cut_off && "cut off",
    filtered && `the provider's content filter blocked the ${filtered}`,
    prompt_cut && `not used, since the server cut the prompt: ${prompt_cut}`,
    unusable && `not used, since ${unusable}`,
    repairs && `repaired: ${repairs}`,
    mistake && `the model's mistake: ${mistake}`,
  ];
  return facts.filter(Boolean).join(" · ");
}

const roundOf = ({ round }) => (round == null ? "" : `round ${round}`);
const remarksOf = ({ evidence = {} }) => [...new Set(Object.values(evidence))].filter(Boolean);

/** All that `eventRow` shows, apart from a prompt, which repeats other entries. */
function textOf(event) {
  const { agent, tool, arguments: given, reasoning, content, error, result, notice } = event;
  const parts = () => [
    ...[agent, roundOf(event), tool && `${tool} ${inline(given)}`, result, error && REFUSED + error],
    ...[reasoning, content, factsOf(event), notice, ...remarksOf(event)],
  ];
  return (event.text ??= parts().map((part) => inline(part ?? "")).join("\n"));
}

/** What is typed is looked for as it is, in any letter case. A number is not found inside a longer one. */
function patternOf(search = "") {
  const typed = search.trim();
  const [before, after] = [/^\d/.test(typed) ? "(?<!\\d)" : "", /\d$/.test(typed) ? "(?!\\.?\\d)" : ""];
  return typed ? new RegExp(`${before}(${typed.replace(/[.*+?^${}()|[\]\\]/g, "\\$&")})${after}`, "i") : null;
}

function eventRow(event, pattern, events) {
  const marked = (text) =>
    pattern ? text.split(pattern).map((part, at) => (at % 2 ? html("mark", {}, part) : part)) : text;
  const body = event.notice ? notice(marked(event.notice)) : (event.note ? thought : call)(event, marked, pattern);
  return html(
    "article",
    { class: kindOf(event) },
    html("div", { class: "who" }, marked(event.agent), html("small", {}, marked(roundOf(event)))),
    html("div", {}, event.prompt && promptFold(event, events), body, remarksOf(event).map((remark) => notice(marked(remark)))),
  );
}

/** What is new since the seat's last request, and under a fold of its own, what came before that. */
function promptFold(event, events) {
  const { kept: reused, added } = event.prompt;
  const name = [event.agent, event.round, event.note];
  const listed = (parts) => html("dl", {}, parts.map(([role, text]) => [html("dt", {}, role), html("dd", {}, words(text))]));
  const isEarlier = ({ agent, note, prompt }) => prompt && agent === event.agent && note === event.note;
  const earlier = () =>
    events
      .slice(0, events.indexOf(event))
      .filter(isEarlier)
      .reduce((parts, { prompt }) => [...parts.slice(0, prompt.kept), ...prompt.added], [])
      .slice(0, reused);
  const earlierFold = () => folded(counted(reused, "earlier part"), () => listed(earlier()), false, name);
  const whole = () => [reused > 0 && earlierFold(), listed(added)];
  return filled(folded("Prompt", whole, false, name), { class: "prompt" }, []);
}

function thought(event, marked) {
  return [
    event.reasoning && html("p", { class: "words thinking" }, marked(inline(event.reasoning))),
    event.content && html("p", { class: "words" }, marked(inline(event.content))),
    html("small", {}, marked(factsOf(event))),
  ];
}

function call({ tool, arguments: given, speech, error, result }, marked, pattern) {
  const unsaid = speech ? Object.fromEntries(Object.entries(given).filter(([name]) => name !== speech)) : given;
  const heading = [html("b", {}, marked(tool)), " "];
  return [
    valueLine(heading, unsaid, marked, pattern),
    speech && html("p", { class: "words speech" }, marked(given[speech])),
    error && html("p", { class: "words bad" }, marked(REFUSED + error)),
    inline(result ?? "") && html("div", { class: "muted" }, valueLine("→ ", result, marked, pattern)),
  ];
}

/** A long value is folded away, unless it holds what is searched for. */
function valueLine(heading, value, marked, pattern) {
  const text = inline(value);
  if (text.length <= LONGEST_INLINE) return html("code", {}, heading, marked(text));
  const isFound = Boolean(pattern?.test(text));
  const whole = () => (isFound ? html("code", {}, marked(text)) : tree("call", value, true));
  return folded(html("code", {}, heading, `${text.slice(0, LONGEST_INLINE)}…`), whole, isFound);
}
