// The page's language: the address's `?lang=`, or else the browser's.

import { languageTag } from "./format.js";
import en from "./strings-en.js";
import zh from "./strings-zh.js";

const STRINGS = { en, zh };

export let language = [
  new URLSearchParams(location.search).get("lang"),
  ...navigator.languages,
  "en",
]
  .map((tag) => tag?.toLowerCase().split("-")[0])
  .find((code) => Object.hasOwn(STRINGS, code));

export function setLanguage(code) {
  language = code;
  const address = new URL(location);
  address.searchParams.set("lang", code);
  history.replaceState(null, "", address);
}

/** Returns the string for a key, with each `{name}` filled in. */
export function say(key, values = {}) {
  return STRINGS[language][key].replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

/** Fills every element that names its string in `data-say`. */
export function sayAll() {
  document.documentElement.lang = languageTag(language);
  for (const element of document.querySelectorAll("[data-say]")) {
    element.textContent = say(element.dataset.say);
  }
}
