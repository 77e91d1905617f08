// Builds elements. A string is always added as text, so a corpus can never put markup into the page.

const SVG = "http://www.w3.org/2000/svg";

/** An element such as "td.n". A property that starts with "on" is a listener, and one with "--" is for CSS. */
export function html(name, properties = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  return filled(document.createElement(tag), classes, properties, children);
}

export function svg(name, properties = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  return filled(document.createElementNS(SVG, tag), classes, properties, children);
}

/** Replaces an element's children. They may be in lists, and what is false or null is left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child !== false && child != null));
  return element;
}

function filled(element, classes, properties, children) {
  if (classes.length) element.classList.add(...classes);
  for (const [name, value] of Object.entries(properties)) {
    if (value === false || value == null) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

/** `choices` are pairs of a value and its name. */
export function select(properties, choices, chosen) {
  const options = choices.map(([value, name]) => html("option", { value, selected: value === chosen }, name));
  return html("select", properties, options);
}

export function labelled(name, control) {
  return html("label", {}, html("span", {}, name), control);
}

/** A heading such as "uses.n" is that of a column of numbers. */
export function table(headings, rows) {
  const heading = (text, isNumeric) => html(isNumeric ? "th.n" : "th", { scope: "col" }, html("span", {}, text));
  const cells = headings.map((text) => heading(text.replace(/\.n$/, ""), text.endsWith(".n")));
  return html("table", {}, html("thead", {}, html("tr", {}, cells)), html("tbody", {}, rows));
}

export function whole(number) {
  return number.toLocaleString("en");
}

/** With as many decimals as its size calls for. */
export function rounded(number) {
  return number.toLocaleString("en", number >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 2 });
}

export function counted(number, noun) {
  return `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;
}
