// The moderator's labels. Each is written to the browser's storage as it is made, under its post's id, so
// it outlives the tab, and comes back with any file that holds the same post in the same row.

const PREFIX = "ghirbal:";
// Entries that the browser would not store, and that closing the tab would lose.
const unstored = new Map();

function entryOf(post) {
  try {
    return unstored.get(post.id) ?? JSON.parse(localStorage.getItem(PREFIX + post.id));
  } catch {
    return null;
  }
}

function store(post, entry) {
  try {
    localStorage.setItem(PREFIX + post.id, JSON.stringify(entry));
    unstored.delete(post.id);
  } catch {
    unstored.set(post.id, entry);
  }
}

export const hasUnstored = () => unstored.size > 0;

// A post's `label` is the moderator's, and null until they check it.
export function recall(posts) {
  for (const post of posts) post.label = entryOf(post)?.label ?? null;
}

export function correct(post, label) {
  post.label = label;
  store(post, { ...entryOf(post), label, time: Date.now() });
}

export function noteDownloaded(posts) {
  for (const post of posts) {
    const entry = entryOf(post);
    if (entry) store(post, { ...entry, downloaded: post.label });
  }
}

// A file's label replaces the one here only if it was changed in the file, and later.
export function takeFromFile(posts, savedAt) {
  for (const post of posts.filter(({ label }) => label !== null)) {
    const entry = entryOf(post);
    if (!entry || (post.label !== entry.downloaded && savedAt > entry.time)) {
      store(post, { label: post.label, time: savedAt, downloaded: post.label });
    }
  }
}

export function forgetCorrections() {
  unstored.clear();
  for (const key of Object.keys(localStorage)) if (key.startsWith(PREFIX)) localStorage.removeItem(key);
}
