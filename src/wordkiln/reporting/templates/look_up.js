"use strict";
// Words reach the page only through textContent, so they stay text.
const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const data = JSON.parse(document.getElementById("look-up").textContent);
const words = data.spellings.slice(0, data.words);
const places = new Map(words.map((word, place) => [word, place]));
const models = data.models.map(([name, lines]) => [name, lines.split(" ")]);
const examples = new Map(data.examples);
const input = document.getElementById("word");
const answer = document.getElementById("answer");

function add(parent, tag, text = "") {
  const child = parent.appendChild(document.createElement(tag));
  child.textContent = text;
  return child;
}

function plain(word) {
  return word.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
}

function spelling(code) {
  return data.spellings[[...code].reduce((place, digit) => place * 64 + DIGITS.indexOf(digit), 0)];
}

function find(typed) {
  const lower = typed.toLowerCase();
  return [typed, lower].find((word) => places.has(word)) ?? words.find((word) => word.toLowerCase() === lower);
}

function showMissing(typed) {
  const line = add(answer, "p", `“${typed}” is not among this page's ${data.words.toLocaleString("en")} words. `);
  const start = plain(typed);
  for (const word of words.filter((word) => plain(word).startsWith(start)).slice(0, 8)) {
    add(line, "button", word);
    line.append(" ");
  }
}

function show() {
  answer.replaceChildren();
  const typed = input.value.trim().normalize("NFC").replace(/\s+/g, "_");
  if (!typed) return;
  const word = find(typed);
  if (word === undefined) return showMissing(typed);
  if (examples.has(word)) add(add(answer, "p", "In the corpus: "), "q", examples.get(word));
  const columns = add(answer, "div");
  for (const [name, lines] of models) {
    const column = add(columns, "section");
    add(column, "h4", name);
    const [codes, apart] = lines[places.get(word)].split(".").map((half) => half.match(/.../g));
    if (!codes) {
      add(column, "p", "Does not know this word.");
      continue;
    }
    const list = add(column, "ol");
    for (const other of codes.map(spelling)) {
      add(add(list, "li"), places.has(other) ? "button" : "span", other);
    }
    if (apart) add(column, "p", `Its forms and terms: ${apart.map(spelling).join(", ")}`);
  }
}

input.addEventListener("input", show);
document.addEventListener("click", (event) => {
  if (event.target.matches("#suggested button, #answer button")) {
    input.value = event.target.textContent;
    show();
  }
});
show();
