// Scoring a file's posts in requests that keep within the service's limits.

import { ask, session } from "./service.js";

// Few enough for the progress bar to move with a transformer.
const TEXTS = 200;
// UTF-8 spends at most three bytes on each unit of a string.
const BYTES_A_CHARACTER = 3;
const DECISIONS = ["allow", "review", "block"];

// The decision counts first, since a rule may block a post of low risk. With no harmful class there is
// neither, and the posts that the model is least sure of matter most.
export const urgency = (result) => (result.decision ? DECISIONS.indexOf(result.decision) + result.risk : -result.scores[result.label]);

// The posts, each with a `result`. A post over the length limit goes in parts, and takes its most urgent part's.
export async function score(unscored, onProgress) {
  const { limits, model_version } = session.model;
  const posts = unscored.map((post) => ({ ...post, result: null }));
  const parts = posts.flatMap((post, at) => partsOf(post.text, limits.text_characters).map((text) => ({ at, text })));
  let done = 0;
  for (const batch of batches(parts, Math.min(TEXTS, limits.texts), limits.body_bytes)) {
    const { results } = await ask("classify", { texts: batch.map((part) => part.text) });
    // One list must not mix two models' answers.
    if (session.model.model_version !== model_version) return score(unscored, onProgress);
    results.forEach((result, place) => {
      const post = posts[batch[place].at];
      if (!post.result || urgency(result) > urgency(post.result)) post.result = result;
    });
    onProgress((done += batch.length) / parts.length);
  }
  return posts;
}

function partsOf(text, longest) {
  return text.length <= longest ? [text] : text.match(new RegExp(`.{1,${longest}}(?=\\s|$)|.{1,${longest}}`, "gsu"));
}

export function* batches(items, mostItems, mostBytes) {
  let [batch, bytes] = [[], 0];
  for (const item of items) {
    const size = BYTES_A_CHARACTER * JSON.stringify(item).length;
    if (batch.length === mostItems || (batch.length && bytes + size > mostBytes)) {
      yield batch;
      [batch, bytes] = [[], 0];
    }
    batch.push(item);
    bytes += size;
  }
  if (batch.length) yield batch;
}
