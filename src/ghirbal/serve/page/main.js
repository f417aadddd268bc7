import { byId } from "./elements.js";
import { startLanguage } from "./language.js";
import { startList } from "./list.js";
import { startPost } from "./post.js";
import { ask, attempt, onSubmit, session } from "./service.js";

async function connect() {
  const isFirst = session.model === null;
  session.model = await ask("model");
  byId("model").textContent = `${session.model.name} · ${session.model.kind} · ${session.model.model_version}`;
  byId("unlock").hidden = true;
  if (isFirst) {
    startPost();
    startList();
    document.querySelector("main").hidden = false;
  }
}

// Where each view was scrolled to, so that a moderator comes back to their place in the list.
const places = {};
let shown;

function showView() {
  places[shown] = scrollY;
  shown = location.hash === "#file" ? "file" : "post";
  for (const link of document.querySelectorAll("nav a")) {
    const view = link.hash.slice(1);
    link.ariaCurrent = view === shown;
    byId(`${view}-view`).hidden = view !== shown;
  }
  scrollTo(0, places[shown] ?? 0);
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
