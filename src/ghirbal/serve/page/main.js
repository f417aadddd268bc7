import { byId } from "./elements.js";
import { startLanguage } from "./language.js";
import { startPost } from "./post.js";
import { attempt, noticeModel, onSubmit, session } from "./service.js";
import { startSheet } from "./sheet.js";

const MODEL_CHECK_MILLISECONDS = 15_000;

async function connect() {
  await noticeModel();
  byId("unlock").hidden = true;
  if (!document.querySelector("main").hidden) return;
  document.querySelector("main").hidden = false;
  startPost();
  startSheet();
  // A service that is restarting is no problem until the moderator asks it for something.
  const look = () => document.hidden || noticeModel().catch(() => {});
  setInterval(look, MODEL_CHECK_MILLISECONDS);
  addEventListener("focus", look);
}

// Where each view was scrolled to, so that a moderator comes back to their place in the list.
const places = {};
let shown;

function showView() {
  places[shown] = scrollY;
  byId("back").hidden = shown !== "file" || byId("list").hidden;
  shown = location.hash === "#file" ? "file" : "post";
  for (const link of document.querySelectorAll("nav a")) {
    const view = link.hash.slice(1);
    link.ariaCurrent = view === shown;
    byId(`${view}-view`).hidden = view !== shown;
  }
  byId("back").focus();
  scrollTo(0, places[shown] ?? 0);
  if (shown === "file") dispatchEvent(new Event("viewchange"));
}

history.scrollRestoration = "manual";
startLanguage(byId("language"));
showView();
addEventListener("hashchange", showView);
onSubmit("unlock", () => {
  session.key = byId("key").value.trim();
  return connect();
});
attempt(connect);
