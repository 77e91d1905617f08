"use strict";
// What the offline pages share. Words reach a page only as text nodes, so they stay text.
const MOST_SUGGESTIONS = 8;

function add(parent, tag, text = "", attributes = {}) {
  const space = tag === "svg" ? "http://www.w3.org/2000/svg" : parent.namespaceURI;
  const child = parent.appendChild(document.createElementNS(space, tag));
  child.textContent = text;
  for (const [name, value] of Object.entries(attributes)) child.setAttribute(name, value);
  return child;
}

function thousands(number) {
  return number.toLocaleString("en");
}

function uses(count) {
  return `${thousands(count)} ${count === 1 ? "use" : "uses"}`;
}

async function unpacked(id) {
  const bytes = Uint8Array.from(atob(document.getElementById(id).textContent), (char) => char.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

// Finding words

function plain(word) {
  return word.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
}

// The letters that must be added, dropped, changed or swapped to make one word of the other.
function edits(first, second) {
  let twoAbove = [], above = Array.from({length: second.length + 1}, (_, at) => at);
  for (let i = 1; i <= first.length; i++) {
    const row = [i];
    for (let j = 1; j <= second.length; j++) {
      row[j] = Math.min(above[j] + 1, row[j - 1] + 1, above[j - 1] + (first[i - 1] !== second[j - 1]));
      const isSwap = i > 1 && j > 1 && first[i - 1] === second[j - 2] && first[i - 2] === second[j - 1];
      if (isSwap) row[j] = Math.min(row[j], twoAbove[j - 2] + 1);
    }
    [twoAbove, above] = [above, row];
  }
  return above[second.length];
}

// The words come commonest first, and so do the suggestions.
class WordList {
  constructor(words) {
    this.words = words;
    this.places = new Map(words.map((word, place) => [word, place]));
  }

  // The word as the list spells it. Most runs have one word, 0, for all numbers.
  find(typed) {
    const lower = typed.toLowerCase();
    const spellings = /^[-+]?\d+([.,:/-]\d+)*$/.test(typed) && !this.places.has("1") ? [typed, "0"] : [typed, lower];
    return spellings.find((word) => this.places.has(word)) ?? this.words.find((word) => word.toLowerCase() === lower);
  }

  // Words that differ only in their accents, then completions, and then close spellings.
  suggestions(typed) {
    this.plainWords ??= this.words.map(plain);
    const wanted = plain(typed), mostEdits = wanted.length > 6 ? 2 : 1;
    const ranked = [[], [], [], []];
    this.plainWords.forEach((word, place) => {
      if (word.startsWith(wanted)) ranked[word === wanted ? 0 : 1].push(this.words[place]);
      else if (wanted.length > 2 && Math.abs(word.length - wanted.length) <= mostEdits) {
        const distance = edits(word, wanted);
        if (distance <= mostEdits) ranked[1 + distance].push(this.words[place]);
      }
    });
    // Two edits reach many words, so they are the last resort.
    if (ranked[0].length || ranked[2].length) ranked.pop();
    return ranked.flat().slice(0, MOST_SUGGESTIONS);
  }
}

function addWordLink(parent, word) {
  return add(parent, "a", word, {href: `#${new URLSearchParams({word})}`, dir: "auto"});
}

function addWordLinks(parent, words) {
  words.forEach((word, place) => {
    if (place) parent.append(", ");
    addWordLink(parent, word);
  });
}

function addSuggestions(parent, words) {
  if (words.length) addWordLinks(add(parent, "p", "Did you mean: ", {class: "suggestions"}), words);
}

// The word is kept in the address, so that Back and a bookmark work. `show` gets it as a run would spell it.
function followWord(input, answer, show) {
  const inAddress = () => new URLSearchParams(location.hash.slice(1)).get("word");
  const showTyped = () => show(input.value.trim().normalize("NFC").replace(/\s+/g, "_"));
  let isTyping = false;
  input.addEventListener("input", () => {
    // A word makes one step of the history, however many keys it takes.
    const address = `#${new URLSearchParams({word: input.value})}`;
    history[isTyping ? "replaceState" : "pushState"](null, "", address);
    isTyping = true;
    showTyped();
  });
  input.addEventListener("change", () => { isTyping = false; });
  function showAddress() {
    isTyping = false;
    input.value = inAddress() ?? input.defaultValue;
    showTyped();
    if (!inAddress()) return;
    // The link that led here is gone, so the keyboard goes on from the answer.
    answer.focus({preventScroll: true});
    const {top, bottom} = input.getBoundingClientRect();
    if (top < 0 || bottom > innerHeight / 2) input.scrollIntoView();
  }
  addEventListener("hashchange", showAddress);
  // A word may have been typed while the page was loading.
  if (inAddress()) showAddress();
  else showTyped();
}

// Commands

// A page stores no path of the machine that made it. One that is opened from a disk knows where it is now.
function fromPage(path) {
  if (location.protocol !== "file:" || /^[\w-]+:/.test(path)) return path;
  const address = new URL(path.split("/").map(encodeURIComponent).join("/"), location.href);
  return decodeURIComponent(address.pathname).replace(/^\/(?=[A-Z]:)|(?<=.)\/$/g, "");
}

function addCommand(parent, ...parts) {
  const quoted = (part) => /^[\p{L}\p{N}_@%+=:,./-]+$/u.test(part) ? part : `'${part.replaceAll("'", "'\"'\"'")}'`;
  const place = location.protocol === "file:" ? "" : "  # in this page's folder";
  add(parent, "pre", ["wordkiln", ...parts.map(quoted)].join(" ") + place, {class: "command"});
}

function addSearchCommand(parent, run, word) {
  // A word that could be read as an option or as a query goes in as a regular expression.
  const isPlain = /^[\p{L}\p{N}][\p{L}\p{M}\p{N}_'’.-]*$/u.test(word);
  const query = isPlain ? word.replaceAll("_", " ") : `[word="${word.replace(/[!-/:-@[-^`{-~]/g, "\\$&")}"%c]`;
  addCommand(parent, "search", fromPage(run), query);
}

