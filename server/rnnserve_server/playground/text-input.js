// A box to type in, with examples. Its `value` never holds an input method's unfinished spelling.

import { html } from "./dom.js";
import { count } from "./format.js";
import { say } from "./language.js";

// More than this makes a figure that nobody can read.
const MAX_CHARS = 2000;

/** The server is in Python, which counts a few more characters as whitespace. */
export function isBlank(text) {
  return /^[\s\x1c-\x1f\x85]*$/.test(text);
}

export class TextInput {
  constructor({ name, examples }, onChange) {
    const id = `${name}-text`;
    const box = html("textarea", { id, rows: 1, lang: "zh-Hans", spellcheck: "false" });
    const commit = () => {
      if (box.value === this.value) return;
      this.value = box.value;
      onChange();
    };
    box.value = this.value = examples[0];
    box.addEventListener("input", (event) => event.isComposing || commit());
    box.addEventListener("compositionend", commit);

    const buttons = examples.map((example) => {
      const button = html("button", { type: "button", lang: "zh-Hans", title: example }, example);
      button.addEventListener("click", () => {
        box.value = example;
        commit();
      });
      return button;
    });
    this.elements = [
      html("label", { for: id, class: "unseen", "data-say": `${name}.input` }),
      box,
      html("div", { class: "examples" }, html("span", { "data-say": "examples" }), buttons),
    ];
  }

  /** Why the value is not to be sent, if there is a reason. */
  objection() {
    if (isBlank(this.value)) return { state: "empty", text: say("state.empty") };
    const { length } = [...this.value];
    if (length <= MAX_CHARS) return null;
    const text = say("state.tooLong", { length: count(length), most: count(MAX_CHARS) });
    return { state: "oversized", text };
  }
}
