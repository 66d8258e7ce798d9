// Shows a panel's client code. Choosing Python or curl in one box chooses it in all.

import { html } from "./dom.js";
import { say } from "./language.js";

const COPIED_MS = 1500;
// Each has three groups, for the three KINDS.
const SYNTAX = {
  python: /("(?:\\.|[^"\\])*")|(#.*)|\b(from|import|with|as|for|in)\b/g,
  curl: /((?:'[^']*'|\\')+|"[^"]*")|(#.*)|\b(curl|for|in|do|done)\b/g,
};
const KINDS = ["string", "comment", "keyword"];

const boxes = [];
let dialect = "python";

function highlight(code) {
  // Splitting gives the text before each match, and then that match's groups.
  return code.split(SYNTAX[dialect]).map((piece, index) => {
    const kind = KINDS[(index % (KINDS.length + 1)) - 1];
    return piece && kind ? html("span", { class: kind }, piece) : piece;
  });
}

export class CodeBox {
  #snippets = null;

  constructor(element) {
    this.listing = element.querySelector("pre");
    this.copyButton = element.querySelector(".copy");
    this.dialectButtons = element.querySelectorAll(".dialect");
    this.copyButton.addEventListener("click", () => this.#copy());
    for (const button of this.dialectButtons) {
      button.addEventListener("click", () => {
        dialect = button.value;
        for (const box of boxes) box.show(box.#snippets);
      });
    }
    boxes.push(this);
  }

  /** `snippets` is `{python, curl}`, or null where there is nothing to send. */
  show(snippets) {
    this.#snippets = snippets;
    for (const button of this.dialectButtons) {
      button.setAttribute("aria-pressed", button.value === dialect);
    }
    this.copyButton.textContent = say("code.copy");
    this.copyButton.hidden = !snippets;
    this.listing.replaceChildren(
      snippets
        ? html("code", {}, highlight(snippets[dialect]))
        : html("span", { class: "comment" }, say("code.none")),
    );
  }

  async #copy() {
    try {
      await navigator.clipboard.writeText(this.#snippets[dialect]);
      this.copyButton.textContent = say("code.copied");
    } catch {
      // Over plain HTTP, only a page on localhost gets the clipboard.
      getSelection().selectAllChildren(this.listing);
      this.copyButton.textContent = say("code.selected");
    }
    setTimeout(() => (this.copyButton.textContent = say("code.copy")), COPIED_MS);
  }
}
