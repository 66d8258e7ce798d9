// A place to drop, paste or choose a photo. Its `value` is a File, or null.

import { catalog } from "./catalog.js";
import { html } from "./dom.js";
import { say } from "./language.js";

// What a request holds besides the photo.
const ENVELOPE_BYTES = 1024;

const megabytes = (bytes) => (bytes / 1e6).toFixed(1);

export class PhotoInput {
  value = null;

  constructor({ name }, onChange) {
    const chooser = html("input", { type: "file", accept: "image/*,.heic,.heif", class: "unseen" });
    const preview = html("img", { alt: "", hidden: "" });
    const fileName = html("strong");
    const prompt = html("span", { "data-say": `${name}.input` });
    const zone = html("label", { class: "drop" }, chooser, preview, fileName, prompt);
    this.elements = [zone];

    const take = (file) => {
      if (!file) return;
      this.value = file;
      fileName.textContent = file.name;
      URL.revokeObjectURL(preview.src);
      preview.hidden = true;
      preview.src = URL.createObjectURL(file);
      zone.scrollIntoView({ block: "nearest" });
      onChange();
    };
    // The server reads formats that a browser may not, such as HEIC. Those show only their name.
    preview.addEventListener("load", () => (preview.hidden = false));
    chooser.addEventListener("change", () => {
      take(chooser.files[0]);
      chooser.value = ""; // Or else choosing that file again would do nothing.
    });

    document.addEventListener("paste", ({ clipboardData }) => {
      // Office programs copy a picture of the text along with the text.
      const meantAsText =
        document.activeElement.matches("textarea") && clipboardData.getData("text");
      if (!meantAsText) take(clipboardData.files[0]);
    });
    // The whole page takes a drop, since a near miss would make the browser leave for the photo.
    for (const type of ["dragover", "dragleave", "drop"]) {
      document.addEventListener(type, (event) => {
        if (!event.dataTransfer.types.includes("Files")) return;
        event.preventDefault();
        zone.classList.toggle("inviting", type === "dragover");
        if (type === "drop") take(event.dataTransfer.files[0]);
      });
    }
  }

  /** Why the value is not to be sent, if there is a reason. */
  objection() {
    if (!this.value) return { state: "empty", text: say("caption.empty") };
    // Base64 spends four bytes on three.
    const most = (catalog.limits.maxMessageBytes - ENVELOPE_BYTES) * 0.75;
    if (!(this.value.size > most)) return null;
    const text = say("state.tooLarge", { size: megabytes(this.value.size), most: megabytes(most) });
    return { state: "oversized", text };
  }
}
