// A file's posts by risk, and the keys that a moderator clears them with.

import { correct, hasUnstored } from "./corrections.js";
import { byId, make, said } from "./elements.js";
import { say } from "./language.js";
import { check } from "./post.js";
import { isChanged, isChecked, isForeign, makeRow } from "./row.js";
import { attempt, session } from "./service.js";

const PAGE_ROWS = 100;
// The keys from 1 to 9.
const KEYED_CLASSES = 9;
const decided = (decision) => (post) => post.result.decision === decision;
const FILTERS = { all: () => true, unchecked: (post) => !isChecked(post), checked: isChecked, changedOnly: isChanged };
const DECISIONS = { block: decided("block"), review: decided("review"), allow: decided("allow") };

let sheet = null;
// The posts that pass the filter, the rows made for the first of them, and the row that last had the focus.
let [listed, rows, current] = [[], [], 0];

export function startList() {
  byId("filter").addEventListener("change", fillList);
  byId("more").addEventListener("click", () => moveTo(rows.length));
  byId("list-rows").addEventListener("focusin", (event) => makeCurrent(rows.findIndex(({ item }) => item.contains(event.target))));
  byId("list-rows").addEventListener("keydown", onKey);
  addEventListener("viewchange", () => sheet && moveTo(current));
}

export function showSheet(shown) {
  sheet = shown;
  byId("list").hidden = !sheet;
  if (!sheet) return byId("list-rows").replaceChildren();
  const { classes, harmful } = session.model;
  const filters = Object.keys({ ...FILTERS, ...(harmful.length ? DECISIONS : {}) });
  byId("filter").replaceChildren(...filters.map((value) => say(make("option", { value }), value)));
  const key = (label, at) => make("span", {}, make("kbd", {}, `${at + 1}`), " ", make("bdi", {}, label));
  byId("label-keys").replaceChildren(...classes.slice(0, KEYED_CLASSES).map(key));
  fillList();
  moveTo(Math.max(0, listed.findIndex(FILTERS.unchecked)));
}

export function refreshList() {
  for (const row of rows) row.refresh();
  showSummary();
}

function fillList() {
  [listed, rows, current] = [sheet.posts.filter({ ...FILTERS, ...DECISIONS }[byId("filter").value]), [], 0];
  byId("list-rows").replaceChildren();
  addRows();
  makeCurrent(0);
  showSummary();
}

function addRows() {
  const added = listed.slice(rows.length, rows.length + PAGE_ROWS).map((post) => makeRow(post, sheet.columns, { relabel, why }));
  rows.push(...added);
  byId("list-rows").append(...added.map((row) => row.item));
  byId("more").hidden = rows.length === listed.length;
}

// Of the rows themselves, only the current one is a tab stop.
function makeCurrent(at) {
  if (!rows[at]) return;
  rows[current].item.tabIndex = -1;
  rows[(current = at)].item.tabIndex = 0;
}

function moveTo(at) {
  if (!listed[at]) return;
  while (rows.length <= at) addRows();
  makeCurrent(at);
  rows[at].item.focus({ preventScroll: true });
  rows[at].item.scrollIntoView({ block: "nearest" });
}

function showSummary() {
  const count = (test) => sheet.posts.filter(test).length;
  const counts = { posts: sheet.posts.length, checked: count(isChecked), changed: count(isChanged), foreign: count(isForeign) };
  const order = session.model.harmful.length ? "byRisk" : "byDoubt";
  say(byId("list-source"), "listSource", sheet);
  byId("list-summary").replaceChildren(said("span", "", "listSummary", { ...sheet, ...counts }), said("span", "", order));
  say(byId("foreign"), "foreignLabels", counts).hidden = !counts.foreign;
  byId("unstored").hidden = !hasUnstored();
  byId("download-all").disabled = !counts.posts;
  byId("download-checked").disabled = !counts.checked;
}

function relabel(post, label) {
  correct(post, label);
  rows.find((row) => row.post === post).refresh();
  showSummary();
}

function why(post) {
  // Coming back, a moderator goes on with this post, or with the next if it is done.
  makeCurrent(listed.indexOf(post));
  if (isChecked(post)) moveTo(current + 1);
  byId("text").value = post.text;
  location.hash = "post";
  attempt(() => check(post.text));
}

function onKey(event) {
  const action = !(event.ctrlKey || event.metaKey || event.altKey) && actionOf(event, listed[current]);
  if (!action) return;
  event.preventDefault();
  action();
}

// A key goes by its place, so that it works on an Arabic keyboard too.
function actionOf({ code, target, repeat }, post) {
  const isOnRow = target.matches("li, .confirm");
  // A key that is held down must not clear posts unread.
  const clearAs = (label) => () => {
    if (repeat) return;
    relabel(post, label);
    moveTo(current + 1);
  };
  const label = session.model.classes[code.match(/^(?:Digit|Numpad)([1-9])$/)?.[1] - 1];
  if (label !== undefined) return clearAs(label);
  if (code.endsWith("Enter") && isOnRow) return clearAs(post.label ?? post.result.label);
  if (code === "KeyJ" || (code === "ArrowDown" && isOnRow)) return () => moveTo(current + 1);
  if (code === "KeyK" || (code === "ArrowUp" && isOnRow)) return () => moveTo(current - 1);
  return { KeyU: () => relabel(post, null), KeyW: () => why(post) }[code];
}
