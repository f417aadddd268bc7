// Scoring a file's posts in requests that keep within the service's limits.

import { ask, session } from "./service.js";

// Few enough for the progress bar to move with a transformer.
const TEXTS = 200;
// JSON may spend six bytes on a character.
const BYTES_A_CHARACTER = 6;

// With no harmful class there is no risk, and the posts that the model is least sure of matter most.
export const urgency = (result) => result.risk ?? -result.scores[result.label];

// Gives each post a `result`. A post over the length limit goes in parts, and takes its most urgent part's.
export async function score(posts, onProgress) {
  const { limits } = session.model;
  const parts = posts.flatMap((post) => partsOf(post.text, limits.text_characters).map((text) => ({ post, text })));
  let done = 0;
  for (const batch of batches(parts, limits)) {
    const { results } = await ask("classify", { texts: batch.map((part) => part.text) });
    batch.forEach(({ post }, at) => {
      if (!post.result || urgency(results[at]) > urgency(post.result)) post.result = results[at];
    });
    onProgress((done += batch.length) / parts.length);
  }
}

function partsOf(text, longest) {
  return text.length <= longest ? [text] : text.match(new RegExp(`.{1,${longest}}(?=\\s|$)|.{1,${longest}}`, "gsu"));
}

function* batches(parts, limits) {
  let [batch, bytes] = [[], 0];
  for (const part of parts) {
    const size = BYTES_A_CHARACTER * (part.text.length + 3);
    if (batch.length === Math.min(TEXTS, limits.texts) || (batch.length && bytes + size > limits.body_bytes)) {
      yield batch;
      [batch, bytes] = [[], 0];
    }
    batch.push(part);
    bytes += size;
  }
  if (batch.length) yield batch;
}
