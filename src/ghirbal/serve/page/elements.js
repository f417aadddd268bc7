// Building the page. Strings only ever become text nodes, so a post is never read as markup.

import { say } from "./language.js";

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

// The decision and the risk; for a model with no harmful class, the probability of its label.
export function standing(result) {
  const share = make("bdi", { className: "share" }, percent(result.risk ?? result.scores[result.label]));
  return make("div", {}, ...(result.decision ? [said("span", `badge ${result.decision}`, result.decision)] : []), share);
}
