// Switching between English and Arabic, in place, so that no work on the page is lost.

import { PHRASES } from "./phrases.js";

const root = document.documentElement;
const fillings = new WeakMap();

export const hasPhrase = (name) => Object.hasOwn(PHRASES, name);

export function phrase(name) {
  return hasPhrase(name) ? PHRASES[name][root.lang === "ar" ? 1 : 0] : name;
}

// Makes an element say a phrase, now and after each change of language.
export function say(element, name, values = {}) {
  element.dataset.say = name;
  fillings.set(element, values);
  // Splitting leaves the names at the odd places.
  const parts = phrase(name).split(/\{(\w+)\}/);
  element.replaceChildren(...parts.map((part, at) => (at % 2 ? isolated(values[part]) : part)));
  return element;
}

function isolated(value) {
  const element = document.createElement("bdi");
  // A list is numbered, since a column can be chosen by its number.
  if (Array.isArray(value)) element.append(...value.flatMap((item, at) => [isolated(`${at + 1}: ${item}`), "\u2003"]));
  else element.textContent = value.toLocaleString("en");
  return element;
}

function speak(language) {
  root.lang = language;
  root.dir = language === "ar" ? "rtl" : "ltr";
  for (const element of document.querySelectorAll("[data-say]")) {
    say(element, element.dataset.say, fillings.get(element));
  }
}

// The choice goes in the address, where a bookmark keeps it.
export function startLanguage(button) {
  const asked = new URLSearchParams(location.search).get("lang") ?? navigator.language;
  speak(asked.startsWith("ar") ? "ar" : "en");
  button.addEventListener("click", () => {
    speak(root.lang === "ar" ? "en" : "ar");
    history.replaceState(null, "", `?lang=${root.lang}${location.hash}`);
  });
}
