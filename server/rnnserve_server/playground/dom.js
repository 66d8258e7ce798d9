// Builds elements. A string always becomes a text node, so nobody's text is ever read as markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    // The content security policy forbids style attributes, but not properties set from here.
    if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (value !== false) element.setAttribute(name, value);
  }
  element.append(...children.flat().filter(Boolean));
  return element;
}

/** Attributes that are `false`, and children that are false or empty, are left out. */
export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function forScreenReaders(text) {
  return html("span", { class: "unseen" }, text);
}

/** A box for a figure that may outgrow the page. The keyboard can scroll it. */
export function scroller(label, ...children) {
  return html(
    "div",
    { class: "scroller", role: "group", tabindex: 0, "aria-label": label },
    ...children,
  );
}
