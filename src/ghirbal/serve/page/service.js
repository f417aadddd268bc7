// Asking the service, and telling the moderator when that fails.

import { byId } from "./elements.js";
import { hasPhrase, say } from "./language.js";

const BUSY = [429, 503];
const TRIES = 10;

// The key lives here alone: no storage and no address holds it.
export const session = { key: null, model: null };

export class Problem extends Error {
  constructor(lead, detail = "", values = {}) {
    super(detail);
    Object.assign(this, { lead, values });
  }
}

// An object goes as JSON, and a Blob as it is.
export async function request(path, content) {
  const headers = session.key ? { Authorization: `Bearer ${session.key}` } : {};
  const options = { headers };
  if (content) {
    const isFile = content instanceof Blob;
    headers["Content-Type"] = isFile ? "application/octet-stream" : "application/json";
    Object.assign(options, { method: "POST", body: isFile ? content : JSON.stringify(content) });
  }
  for (let tries = 1; ; tries++) {
    const response = await fetch(`v1/${path}`, options).catch(() => Promise.reject(new Problem("unreachable")));
    if (response.ok) return response;
    if (!BUSY.includes(response.status) || tries === TRIES) throw await problemOf(response);
    await new Promise((resume) => setTimeout(resume, 1000));
  }
}

export async function ask(path, content) {
  const answer = await (await request(path, content)).json();
  if (answer.results?.some((result) => result.model_version !== session.model.model_version)) await noticeModel();
  return answer;
}

// The service may have taken up another model, with other labels, since the page was opened.
export async function noticeModel() {
  const model = await ask("model");
  const isChanged = session.model !== null && session.model.model_version !== model.model_version;
  session.model = model;
  byId("model").textContent = `${model.name} · ${model.kind} · ${model.model_version}`;
  if (!isChanged) return;
  byId("new-model").hidden = false;
  dispatchEvent(new Event("modelchange"));
}

async function problemOf(response) {
  if (response.status === 401) {
    byId("unlock").hidden = false;
    return new Problem(session.key ? "wrongKey" : null);
  }
  const { detail, code, values } = await response.json().catch(() => ({ detail: `HTTP ${response.status}` }));
  if (BUSY.includes(response.status)) return new Problem("busy");
  return hasPhrase(code) ? new Problem(code, "", values) : new Problem("refused", detail);
}

let running = 0;

function countRunning(change) {
  byId("working").hidden = (running += change) === 0;
}

// Runs what the moderator asked for, and shows that it runs, and any problem.
export async function attempt(work) {
  byId("problem").hidden = true;
  countRunning(1);
  try {
    await work();
  } catch (error) {
    if (error.lead === null) return;
    say(byId("problem-lead"), error.lead ?? "refused", error.values);
    byId("problem-detail").textContent = error.message;
    byId("problem").hidden = false;
  } finally {
    countRunning(-1);
  }
}

export function onSubmit(id, work) {
  byId(id).addEventListener("submit", (event) => {
    event.preventDefault();
    attempt(() => work(event));
  });
}
