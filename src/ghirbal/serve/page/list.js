// A file's posts by risk, with labels that a moderator corrects and downloads.

import { byId, chips, make, postBox, said, standing } from "./elements.js";
import { phrase, say } from "./language.js";
import { check } from "./post.js";
import { score, urgency } from "./scoring.js";
import { Problem, ask, attempt, onSubmit, request, session } from "./service.js";

const PAGE_ROWS = 100;
const decided = (decision) => (post) => post.result.decision === decision;
// A post's `label` is the moderator's, and null until they check it.
const isChecked = (post) => post.label !== null;
const FILTERS = { all: () => true, unchecked: (post) => !isChecked(post), checked: isChecked };
const DECISIONS = { block: decided("block"), review: decided("review"), allow: decided("allow") };

let sheet = { name: "", posts: [], empty_rows: 0 };
let unshown = [];
// The corrections made, and how many of them the last download held.
let [edits, savedEdits] = [0, 0];

export function startList() {
  if (session.model.harmful.length) Object.assign(FILTERS, DECISIONS);
  byId("filter").append(...Object.keys(FILTERS).map((value) => say(make("option", { value }), value)));
  byId("filter").addEventListener("change", showList);
  byId("more").addEventListener("click", showMore);
  byId("download-all").addEventListener("click", () => attempt(() => download(sheet.posts)));
  byId("download-checked").addEventListener("click", () => attempt(() => download(sheet.posts.filter(isChecked))));
  onSubmit("file-form", () => open(byId("upload").files[0]));
  addEventListener("beforeunload", (event) => edits > savedEdits && event.preventDefault());
}

async function open(file) {
  const { file_bytes: limit } = session.model.limits;
  if (file.size > limit) throw new Problem("tooLarge", "", { megabytes: limit / 1e6 });
  if (edits > savedEdits && !confirm(phrase("discard"))) return;
  byId("progress").removeAttribute("value");
  showBusy(true);
  try {
    const content = await file.arrayBuffer().catch(() => Promise.reject(new Problem("unreadable")));
    const query = new URLSearchParams({ name: file.name, text: byId("column").value.trim() });
    const read = await ask(`upload?${query}`, new Blob([content]));
    await score(read.posts, (share) => (byId("progress").value = share));
    read.posts.sort((a, b) => urgency(b.result) - urgency(a.result));
    [sheet, savedEdits] = [{ ...read, name: file.name }, edits];
    byId("filter").value = "all";
    showList();
  } finally {
    showBusy(false);
  }
}

// The old list stays until the new one is whole, but takes no corrections, which would be lost.
function showBusy(busy) {
  byId("score").disabled = byId("list").inert = busy;
  byId("progress").hidden = !busy;
}

function showList() {
  unshown = sheet.posts.filter(FILTERS[byId("filter").value]);
  byId("list-rows").replaceChildren();
  showMore();
  showSummary();
  byId("list").hidden = false;
}

function showMore() {
  byId("list-rows").append(...unshown.splice(0, PAGE_ROWS).map(row));
  byId("more").hidden = !unshown.length;
}

function showSummary() {
  const counts = { posts: sheet.posts.length, checked: sheet.posts.filter(isChecked).length, empty: sheet.empty_rows };
  const order = session.model.harmful.length ? "byRisk" : "byDoubt";
  byId("list-summary").replaceChildren(said("span", "", "listSummary", counts), said("span", "", order));
  byId("download-all").disabled = !counts.posts;
  byId("download-checked").disabled = !counts.checked;
}

function row(post) {
  const { result } = post;
  const choice = make("select", { ariaLabel: phrase("label") }, ...session.model.classes.map((name) => new Option(name, name)));
  const [agree, why] = [make("button", { className: "confirm" }), said("button", "why", "why")];
  const marks = chips([...result.disguises, ...(result.unfamiliar_script ? ["otherScript"] : [])]);
  const item = make(
    "li",
    {},
    make("div", {}, standing(result), said("div", "note", "row", post)),
    make("div", {}, postBox(post), ...marks, ...(result.reason ? [said("div", "note", result.reason)] : [])),
    make("div", { className: "controls" }, choice, agree, why),
  );
  const show = () => {
    choice.value = post.label ?? result.label;
    agree.ariaPressed = item.classList.toggle("checked", isChecked(post));
    say(agree, isChecked(post) ? "confirmed" : "confirm");
  };
  const relabel = (label) => {
    post.label = label;
    edits++;
    show();
    showSummary();
  };
  choice.addEventListener("change", () => relabel(choice.value));
  agree.addEventListener("click", () => relabel(isChecked(post) ? null : choice.value));
  why.addEventListener("click", () => {
    byId("text").value = post.text;
    location.hash = "post";
    attempt(() => check(post.text));
  });
  show();
  return item;
}

async function download(chosen) {
  const held = edits;
  const posts = chosen.toSorted((a, b) => a.row - b.row).map((post) => ({
    row: post.row,
    text: post.text,
    label: post.label ?? post.result.label,
    labelled_by: isChecked(post) ? "moderator" : "model",
  }));
  const href = URL.createObjectURL(await (await request("download", { posts })).blob());
  make("a", { href, download: `${sheet.name.replace(/(-labelled)?\.[^.]*$/, "")}-labelled.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  savedEdits = held;
}
