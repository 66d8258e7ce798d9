// How numbers and characters are shown.

/** A whole percentage that never rounds a doubt up to certainty. */
export function percent(probability) {
  const rounded = Math.round(100 * probability);
  return rounded === 100 && probability < 1 ? ">99%" : `${rounded}%`;
}

export function count(number) {
  return number.toLocaleString("en");
}

/** Gives whitespace a shape. */
export function visible(text) {
  return text.replace(/\s/gu, (space) => (space === "\n" ? "↵" : "␣"));
}

/** The `lang` of a model's output. Both bundled writers write Simplified Chinese. */
export function languageTag(language) {
  return language === "zh" ? "zh-Hans" : language;
}
