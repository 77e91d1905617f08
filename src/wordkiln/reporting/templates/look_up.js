const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
// With more models than this, each has a row and not a column.
const MOST_COLUMNS = 6;
const data = JSON.parse(document.getElementById("look-up").textContent);
const held = new WordList(data.spellings.slice(0, data.words));
const models = data.models.map(([name, lines]) => [name, lines.split(" ")]);
const examples = new Map(data.examples);
const input = document.getElementById("word");
const answer = document.getElementById("answer");
// The words beyond those that the page has neighbours for. They are unpacked when one is first asked for.
let unpacking, vocabulary;

function spellings(line = "") {
  const placeOf = (code) => [...code].reduce((place, digit) => place * 64 + DIGITS.indexOf(digit), 0);
  return (line.match(/.../g) ?? []).map((code) => data.spellings[placeOf(code)]);
}

function addCopyButton(parent, table) {
  const button = add(add(parent, "p", "", {class: "links"}), "button", "Copy this table", {class: "link"});
  button.addEventListener("click", async () => {
    // A spreadsheet would take these cells for formulas.
    const text = (cell) => cell.textContent.replace(/^[=+\-@"]/, "'$&");
    const lines = [...table.rows].map((row) => [...row.cells].map(text).join("\t"));
    try {
      await navigator.clipboard.writeText(`${lines.join("\n")}\n`);
      button.textContent = "Copied";
    } catch {
      getSelection().selectAllChildren(table);
      button.textContent = "Selected: now copy it";
    }
  });
}

function showNeighbors(word) {
  if (examples.has(word)) add(add(answer, "p", "In the corpus: "), "q", examples.get(word));
  // A model's line has the word's neighbours and, after a full stop, what it sets apart from them.
  const halves = models.map(([, lines]) => lines[held.places.get(word)].split("."));
  const lists = models.map(([name], at) => [name, ...spellings(halves[at][0])]);
  const ranks = Array.from({length: Math.max(...lists.map((list) => list.length))}, (_, rank) => String(rank));
  const [header, ...rows] = models.length > MOST_COLUMNS
    ? [["model", ...ranks.slice(1)], ...lists]
    : ranks.map((rank) => [rank > 0 ? rank : "rank", ...lists.map((list) => list[rank])]);
  const table = add(add(answer, "div", "", {class: "scroll"}), "table", "", {"aria-label": `The nearest words of ${word}`});
  table.classList.toggle("by-rank", models.length <= MOST_COLUMNS);
  const headings = add(add(table, "thead"), "tr"), body = add(table, "tbody");
  for (const heading of header) add(headings, "th", heading);
  for (const [name, ...neighbors] of rows) {
    const row = add(body, "tr");
    add(row, "th", name);
    for (let at = 0; at < header.length - 1; at++) {
      if (neighbors[at] === undefined) add(row, "td", "–");
      else addWordLink(add(row, "td"), neighbors[at]).classList.toggle("rare", !held.places.has(neighbors[at]));
    }
  }
  addCopyButton(answer, table);
  const apart = new Set(halves.flatMap(([, line]) => spellings(line)));
  if (apart.size) addWordLinks(add(answer, "p", "Its own forms and terms, which are set apart: "), [...apart]);
  const lacking = lists.filter((list) => list.length === 1).map(([name]) => name);
  if (lacking.length) add(answer, "p", `This word is unknown to ${lacking.join(", ")}.`);
}

function addNeighborsCommand(word) {
  const option = word.startsWith("-") ? [`--word=${word}`] : ["--word", word];
  if (data.paths.length) addCommand(answer, "neighbors", ...data.paths.map(fromPage), ...option);
}

function showRare(word) {
  const count = vocabulary.counts?.[vocabulary.list.places.get(word)];
  const known = count ? `has ${uses(count)} in the corpus` : "is in the vocabulary";
  add(answer, "p", `“${word}” ${known}, but is not among the ${thousands(data.words)} commonest words, which this page holds.`, {class: "gap"});
  addNeighborsCommand(word);
  if (!data.run) return;
  add(answer, "p", "Or look up any word in a browser:");
  addCommand(answer, "explore", fromPage(data.run));
}

function showUnknown(typed) {
  const {list, counts, isWhole} = vocabulary;
  const among = isWhole ? "in the vocabulary" : `among the ${thousands(list.words.length)} commonest words`;
  const rarity = isWhole && counts ? `has under ${uses(counts.at(-1))}` : "is very rare";
  add(answer, "p", `“${typed}” is not ${among}. It is misspelt, or ${rarity}.`, {class: "gap"});
  addSuggestions(answer, list.suggestions(typed));
  if (isWhole && data.run) {
    add(answer, "p", "To find any uses:");
    addSearchCommand(answer, data.run, typed);
  } else {
    addNeighborsCommand(typed);
  }
}

async function show(typed) {
  answer.replaceChildren();
  if (!typed) return;
  if (held.places.has(typed)) return showNeighbors(typed);
  const asked = input.value;
  vocabulary = await (unpacking ??= unpacked("vocabulary").then((all) => ({
    ...all, list: new WordList([...new Set([...all.words, ...data.spellings])]),
  })));
  if (input.value !== asked) return;
  answer.replaceChildren();
  const word = vocabulary.list.find(typed);
  if (word === undefined) showUnknown(typed);
  else if (held.places.has(word)) showNeighbors(word);
  else showRare(word);
}

followWord(input, answer, show);
