// The moderator's file: opening it, scoring it, bringing it back after a reload, and downloading its labels.

import { forgetCorrections, hasUnstored, noteDownloaded, recall, takeFromFile } from "./corrections.js";
import { byId, make } from "./elements.js";
import { phrase } from "./language.js";
import { refreshList, showSheet, startList } from "./list.js";
import { isChecked } from "./row.js";
import { batches, score, urgency } from "./scoring.js";
import { Problem, ask, attempt, noticeModel, onSubmit, request, session } from "./service.js";
import { clearShelf, shelve, shelved } from "./shelf.js";

let sheet = null;
// Each change of the sheet waits for the one before.
let queue = Promise.resolve();

export function startSheet() {
  startList();
  onSubmit("file-form", () => inTurn(() => open(byId("upload").files[0])));
  byId("download-all").addEventListener("click", () => attempt(() => download(() => true, "labelled")));
  byId("download-checked").addEventListener("click", () => attempt(() => download(isChecked, "checked")));
  byId("forget").addEventListener("click", () => confirm(phrase("forgetAll")) && attempt(() => inTurn(forget)));
  addEventListener("beforeunload", (event) => hasUnstored() && event.preventDefault());
  addEventListener("modelchange", () => attempt(keepCurrent));
  // Another tab made a correction.
  addEventListener("storage", () => {
    if (!sheet) return;
    recall(sheet.posts);
    refreshList();
  });
  attempt(() => inTurn(async () => adopt(await shelved())));
}

function inTurn(work) {
  const done = queue.then(work).finally(() => showBusy(false));
  queue = done.catch(() => {});
  return done;
}

function showBusy(busy) {
  byId("score").disabled = byId("list").inert = busy;
  byId("progress").hidden = !busy;
  byId("progress").removeAttribute("value");
}

async function open(file) {
  const { file_bytes: limit } = session.model.limits;
  if (file.size > limit) throw new Problem("file_bytes", "", { limit });
  showBusy(true);
  const content = await file.arrayBuffer().catch(() => Promise.reject(new Problem("moved")));
  const query = new URLSearchParams({ name: file.name, text: byId("column").value.trim() });
  const read = await ask(`upload?${query}`, new Blob([content]));
  // The column belongs to this file, and would mislead for the next.
  byId("column").value = "";
  takeFromFile(read.posts, file.lastModified);
  await adopt(joinedToOpenSheet(read) ?? { ...read, name: file.name });
}

// A download of part of the open file goes back into it, with any columns that were added.
function joinedToOpenSheet(read) {
  if (!sheet || !read.is_download || read.posts.length >= sheet.posts.length) return null;
  const known = new Set(sheet.posts.map((post) => post.id));
  if (!read.posts.every((post) => known.has(post.id))) return null;
  const brought = new Map(read.posts.map((post) => [post.id, post.cells]));
  const isNew = (name) => !sheet.columns.includes(name) && !sheet.columns.includes(name.replace(/^original_/, ""));
  const columns = [...sheet.columns, ...read.columns.filter(isNew)];
  const cellsOf = (post) => columns.map((name, at) => brought.get(post.id)?.[read.columns.indexOf(name)] ?? post.cells[at] ?? "");
  return { ...sheet, columns, posts: sheet.posts.map((post) => ({ ...post, cells: cellsOf(post) })) };
}

const isStale = (posts) => posts.some((post) => post.result?.model_version !== session.model.model_version);
const keepCurrent = () => inTurn(() => sheet && isStale(sheet.posts) && adopt(sheet));

// The old list stays until the new one is whole.
async function adopt(next) {
  if (!next) return;
  let { posts } = next;
  if (isStale(posts)) {
    showBusy(true);
    posts = await score(posts, (share) => (byId("progress").value = share));
    posts.sort((a, b) => urgency(b.result) - urgency(a.result));
  }
  await shelve((sheet = { ...next, posts }));
  recall(posts);
  showBusy(false);
  showSheet(sheet);
}

async function forget() {
  await clearShelf();
  showSheet((sheet = null));
  byId("file-form").reset();
  forgetCorrections();
}

async function download(isWanted, ending) {
  await noticeModel();
  await keepCurrent();
  const { name, columns } = sheet;
  const chosen = sheet.posts.filter(isWanted).map((post) => ({ ...post }));
  const rows = chosen.toSorted((a, b) => a.row - b.row).map((post) => ({
    row: post.row,
    text: post.text,
    label: post.label ?? post.result.label,
    labelled_by: isChecked(post) ? "moderator" : "model",
    model_label: post.result.label,
    cells: post.cells,
  }));
  const { file_rows, file_bytes } = session.model.limits;
  const parts = [];
  for (const posts of batches(rows, file_rows, file_bytes / 2)) {
    parts.push(await (await request("download", { posts, columns, header: !parts.length })).blob());
  }
  const href = URL.createObjectURL(new Blob(parts, { type: "text/csv" }));
  // A browser numbers a name that is taken, as in "posts-labelled (1).csv".
  const stem = name.replace(/(-(labelled|checked)( ?\(\d+\))?)?\.[^.]*$/, "");
  make("a", { href, download: `${stem}-${ending}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  noteDownloaded(chosen);
}
