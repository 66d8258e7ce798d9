// Asks for a token when the server wants one. It is kept in memory alone.

import { hasToken, setToken } from "./api.js";
import { catalog } from "./catalog.js";
import { say } from "./language.js";

export function askForTokens(form) {
  const field = form.querySelector("input");
  const alert = form.querySelector("[role=alert]");

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    setToken(field.value.trim());
    alert.replaceChildren();
    catalog.load();
  });

  catalog.addEventListener("change", () => {
    const locked = catalog.failure?.state === "locked";
    const appears = locked && form.hidden;
    form.hidden = !locked;
    if (appears) field.focus();
    if (locked && hasToken()) {
      alert.dataset.say = "token.refused";
      alert.textContent = say("token.refused");
    }
  });
}
