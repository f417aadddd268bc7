// One post: its verdict, the words behind it, the restored text, and how it fares in disguise.

import { byId, categoryName, chips, make, percent, postBox, ruleNotes, said, standing } from "./elements.js";
import { say } from "./language.js";
import { ask, onSubmit, session } from "./service.js";

const SHOWN_CLASSES = 5;
// A word must move the probability this much for the full colour, so that a harmless post stays pale.
const HEAVY = 0.3;
// Counts the checks, so that a slow answer about an earlier post is never shown under a later one.
let latest = 0;
let seed = 0;

export function startPost() {
  addEventListener("keydown", (event) => event.key === "Escape" && byId("back").checkVisibility() && byId("back").click());
  onSubmit("post-form", (event) => check(byId("text").value, event.submitter === byId("disguise")));
  byId("text").addEventListener("input", (event) => event.inputType === "insertFromPaste" && (event.target.dir = "auto"));
  byId("text").addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) byId("post-form").requestSubmit();
  });
}

export async function check(text, withDisguises = false) {
  const mine = ++latest;
  const step = async (path, content, show) => {
    const answer = mine === latest && (await ask(path, content));
    if (mine === latest) show(answer.results);
  };
  let label;
  byId("answer").hidden = byId("trials").hidden = byId("masking").hidden = true;
  // The verdict comes first, since a transformer takes seconds to explain.
  await step("classify", { texts: [text] }, ([result]) => {
    label = result.label;
    showVerdict(text, result);
    if (withDisguises) showTrials(label, null);
    else byId("verdict").scrollIntoView({ block: "nearest" });
  });
  try {
    await step("explain", { texts: [text] }, ([result]) => showWords(text, result));
    if (withDisguises) await step("disguise", { text, seed: seed++ }, (results) => showTrials(label, results));
  } catch (problem) {
    if (mine === latest) {
      byId("legend").querySelector("[data-say=working]")?.remove();
      byId("trials").hidden = true;
    }
    throw problem;
  }
}

function bars(shares, nameOf, toneOf) {
  const likeliest = Object.entries(shares).sort((a, b) => b[1] - a[1]).slice(0, SHOWN_CLASSES);
  const cells = likeliest.flatMap(([name, value]) => [
    make("span", {}, nameOf(name)),
    make("progress", { value, ariaLabel: name, className: toneOf(name) }),
    make("bdi", {}, percent(value)),
  ]);
  return make("div", { className: "scores" }, ...cells);
}

function showVerdict(text, result) {
  const { harmful } = session.model;
  const toneOf = (name) => (harmful.length ? (harmful.includes(name) ? "harmful" : "harmless") : "");
  byId("verdict").className = `banner ${result.decision ?? ""}`;
  byId("verdict").replaceChildren(
    ...(result.decision ? [said("h2", "", result.decision)] : []),
    said(result.decision ? "p" : "h2", "", "labelled", result),
    ...(result.reason ? [said("p", "", result.reason)] : []),
    ...ruleNotes(result),
    bars(result.scores, (name) => make("bdi", {}, name), toneOf),
  );
  byId("categories").hidden = !Object.keys(result.categories).length;
  byId("category-bars").replaceChildren(bars(result.categories, categoryName, () => "harmful"));
  byId("unfamiliar").hidden = !result.unfamiliar_script || result.reason === "unreadable-text";
  Object.assign(byId("words"), { textContent: text, dir: "auto" });
  byId("legend").replaceChildren(said("span", "", "working"));
  Object.assign(byId("restored"), { textContent: result.restored, dir: "auto" });
  byId("found").replaceChildren(said("span", "", result.disguises.length ? "found" : "noneFound"), ...chips(result.disguises));
  byId("answer").hidden = false;
}

function showWords(text, result) {
  // Spans count code points, and JavaScript's strings do not.
  const characters = Array.from(text);
  const cut = (start, end) => characters.slice(start, end).join("");
  // Orange and blue only ever mean harmful and harmless. A model with no harmful class gets other colours.
  const [weights, ways] = result.harm_weights ? [result.harm_weights, ["harmful", "harmless"]] : [result.weights, ["towards", "away"]];
  const heaviest = Math.max(...weights.map(Math.abs), HEAVY);
  const pieces = [];
  let done = 0;
  result.spans.forEach(([start, end], at) => {
    const weight = weights[at];
    const word = make("span", { className: ways[weight > 0 ? 0 : 1], title: weight.toFixed(3) }, cut(start, end));
    word.style.setProperty("--strength", (0.8 * Math.abs(weight)) / heaviest);
    pieces.push(cut(done, start), word);
    done = end;
  });
  byId("words").replaceChildren(...pieces, cut(done));
  byId("words").dir = byId("text").dir = result.direction;
  Object.assign(byId("masked"), { textContent: result.masked, dir: result.direction });
  byId("masking").hidden = result.masked === text;
  byId("restored").dir = result.disguises.includes("arabizi") ? "rtl" : result.direction;
  byId("legend").replaceChildren(...ways.map((way) => said("span", `chip ${way}`, way, result)));
}

// With no results yet, it shows that they are coming.
function showTrials(label, results) {
  const changed = (results ?? []).filter((result) => result.label !== label);
  const row = (result) => {
    const outcome = make("div", {}, standing(result), make("bdi", {}, result.label));
    if (changed.includes(result)) outcome.append(said("div", "note", "changed"));
    return make("li", { className: changed.includes(result) ? "changed" : "" }, said("span", "", result.kind), postBox(result), outcome);
  };
  say(byId("trials-summary"), results ? "trialsSummary" : "working", { changed: changed.length, all: results?.length });
  byId("trial-rows").replaceChildren(...[...new Set([...changed, ...(results ?? [])])].map(row));
  byId("trials").hidden = false;
  // On a phone they lie below the screen.
  byId("trials").scrollIntoView();
}
