// Building the page. Strings only ever become text nodes, so a post is never read as markup.

import { hasPhrase, say } from "./language.js";

export const byId = (id) => document.getElementById(id);
export const percent = (share) => `${(100 * share).toFixed(1)}%`;

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export const said = (tag, className, name, values) => say(make(tag, { className }), name, values);
export const chips = (names) => names.map((name) => said("span", "chip", name));
export const postBox = (post) => make("p", { className: "post", dir: post.direction }, post.text);

// The categories whose thresholds a post is above, the likeliest first.
export function categoryChips({ categories }, thresholds) {
  const likely = Object.entries(categories).filter(([name, share]) => share > thresholds[name]).sort((a, b) => b[1] - a[1]);
  return likely.map(([name, share]) => make("span", { className: "chip category" }, categoryName(name), " ", make("bdi", {}, percent(share))));
}

export const categoryName = (name) => (hasPhrase(`category ${name}`) ? said("bdi", "", `category ${name}`) : make("bdi", {}, name));

// Each rule that fired, once however often it did, with the words that it matched.
export function ruleNotes({ rules }) {
  const distinct = new Map(rules.map((rule) => [`${rule.entry} ${rule.text}`, rule]));
  return [...distinct.values()].map((rule) => {
    const place = said("span", "", rule.kind === "category" ? "ruleCategory" : rule.certain ? "ruleWords" : "ruleDoubt", rule);
    return make("div", { className: "note rule" }, said("span", "", `rule ${rule.action}`, rule), " ", place);
  });
}

// The decision and the risk; for a model with no harmful class, the probability of its label.
export function standing(result) {
  const share = make("bdi", { className: "share" }, percent(result.risk ?? result.scores[result.label]));
  return make("div", {}, ...(result.decision ? [said("span", `badge ${result.decision}`, result.decision)] : []), share);
}
