// The open file, kept in the browser's database so that a reload brings its list back.

const STORE = "files";
const KEY = "open";

async function transact(mode, work) {
  const opening = indexedDB.open("ghirbal");
  opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
  await new Promise((onsuccess, onerror) => Object.assign(opening, { onsuccess, onerror }));
  const transaction = opening.result.transaction(STORE, mode);
  const request = work(transaction.objectStore(STORE));
  opening.result.close();
  await new Promise((oncomplete, onabort) => Object.assign(transaction, { oncomplete, onabort }));
  return request.result;
}

// Without the database only the list is lost: uploading the file again brings its corrections back.
export const shelved = () => transact("readonly", (store) => store.get(KEY)).catch(() => undefined);
export const clearShelf = () => transact("readwrite", (store) => store.clear()).catch(() => undefined);
export const shelve = (sheet) => transact("readwrite", (store) => store.put(sheet, KEY)).catch(clearShelf);
