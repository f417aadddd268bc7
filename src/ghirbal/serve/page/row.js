// One post in the list, with the controls that correct its label.

import { categoryChips, chips, make, postBox, ruleNotes, said, standing } from "./elements.js";
import { phrase, say } from "./language.js";
import { session } from "./service.js";

export const isChecked = (post) => post.label !== null;
export const isChanged = (post) => isChecked(post) && post.label !== post.result.label;
// A label that was given while the service had another model.
export const isForeign = (post) => isChecked(post) && !session.model.classes.includes(post.label);

// `actions` has `relabel(post, label)` and `why(post)`. Gives the element, and a function that brings it up to date.
export function makeRow(post, columns, actions) {
  const { result } = post;
  const choice = make("select", { ariaLabel: phrase("label"), onchange: () => actions.relabel(post, choice.value) });
  const button = (name, onclick) => Object.assign(said("button", name, name), { onclick });
  // Confirming never undoes, however often it is pressed.
  const agree = button("confirm", () => actions.relabel(post, post.label ?? result.label));
  const undo = button("undo", () => {
    actions.relabel(post, null);
    item.focus();
  });
  const change = said("div", "change", "changedFrom", result);
  const marks = chips([...result.disguises, ...(result.unfamiliar_script ? ["otherScript"] : [])]);
  const notes = [...ruleNotes(result), ...(result.reason ? [said("div", "note", result.reason)] : [])];
  const item = make(
    "li",
    { tabIndex: -1 },
    make("div", {}, standing(result), said("div", "note row", "row", post), change),
    make("div", {}, postBox(post), cellsOf(post, columns), ...categoryChips(result, session.model.categories), ...marks, ...notes),
    make("div", { className: "controls" }, choice, agree, button("why", () => actions.why(post)), undo),
  );
  const refresh = () => {
    const labels = [...session.model.classes, ...(isForeign(post) ? [post.label] : [])];
    if (choice.length !== labels.length) choice.replaceChildren(...labels.map((name) => new Option(name, name)));
    choice.value = post.label ?? result.label;
    undo.disabled = !item.classList.toggle("checked", isChecked(post));
    change.hidden = !item.classList.toggle("changed", isChanged(post));
    say(agree, isChecked(post) ? "confirmed" : "confirm");
  };
  refresh();
  return { post, item, refresh };
}

function cellsOf(post, columns) {
  const cell = (value, at) => make("span", {}, make("bdi", {}, columns[at]), ": ", make("bdi", {}, value));
  return make("div", { className: "note cells" }, ...post.cells.flatMap((value, at) => (value ? [cell(value, at)] : [])));
}
