const WORDS_PER_PAGE = 25;
const [input, answer, home, kind, list] = ["word", "answer", "home", "kind", "list"].map((id) => document.getElementById(id));
// They are set once the data is unpacked, at the end of this file.
let data, vocabulary, known, rows, untested, lists;
// The list's page in view, and the word last shown, to which the keyboard returns.
let listAddress = "#", lastWord;

// The lists of words

function makeLists() {
  const pValue = (row) => Number(row.p.replace("<", ""));
  const others = data.rows.filter((row) => !row.significant).sort((a, b) => pValue(a) - pValue(b));
  return new Map([
    ["significant", {title: "Significant, by shift", words: data.rows.filter((row) => row.significant)}],
    ["others", {title: "Not significant, by p", words: others}],
    ["untested", {title: data.isChosen ? "Not tested" : "Frequent in one group only", words: [...untested.values()]}],
  ].filter(([, {words}]) => words.length));
}

function addressOf(name, page) {
  return `#${new URLSearchParams({list: name, page})}`;
}

function showList() {
  const asked = new URLSearchParams(location.hash.slice(1));
  kind.value = lists.has(asked.get("list")) ? asked.get("list") : [...lists.keys()][0];
  const {words} = lists.get(kind.value), pages = Math.ceil(words.length / WORDS_PER_PAGE);
  const page = Math.min(Math.max(parseInt(asked.get("page")) || 1, 1), pages), first = (page - 1) * WORDS_PER_PAGE;
  const shown = words.slice(first, first + WORDS_PER_PAGE), isTested = kind.value !== "untested";
  listAddress = addressOf(kind.value, page);
  list.replaceChildren();
  if (kind.value === "others") add(list, "p", "The first of these came closest, and chance alone would give some like them.", {class: "soft"});
  const table = add(list, "table"), headings = add(add(table, "thead"), "tr"), body = add(table, "tbody");
  add(headings, "th", "Word");
  for (const heading of isTested ? ["Shift", "95% interval", "p"] : ["Most in", "Uses there", "Elsewhere"]) add(headings, "th", heading, {class: "n"});
  for (const each of shown) {
    const line = add(body, "tr");
    addWordLink(add(line, "th"), each.word);
    for (const cell of isTested ? [each.shift.toFixed(2), each.interval, each.p] : commonestGroup(each.counts)) add(line, "td", cell, {class: "n"});
  }
  const steps = add(list, "nav", "", {class: "steps", "aria-label": "Pages of the list"});
  if (page > 1) add(steps, "a", "← Previous", {href: addressOf(kind.value, page - 1)});
  add(steps, "span", `${thousands(first + 1)} to ${thousands(first + shown.length)} of ${thousands(words.length)}`, {class: "soft"});
  if (page < pages) add(steps, "a", "Next →", {href: addressOf(kind.value, page + 1), rel: "next"});
}

function commonestGroup(counts) {
  const most = Math.max(0, ...counts), all = counts.reduce((sum, count) => sum + count, 0);
  return [most ? data.groups[counts.indexOf(most)] : "–", thousands(most), thousands(all - most)];
}

// One word

function addHeading(word, state) {
  const steps = add(answer, "nav", "", {class: "steps"});
  add(steps, "a", "← All words", {href: listAddress});
  for (const {words} of lists.values()) {
    const place = words.findIndex((each) => each.word === word);
    if (place >= 0 && words[place + 1]) addWordLink(add(steps, "span", "Next: ", {class: "soft"}), words[place + 1].word);
  }
  const heading = add(answer, "h2");
  add(heading, "bdi", word);
  heading.append(" ");
  add(heading, "span", state, {class: state === "significant" ? "badge significant" : "badge"});
}

function addPath(row) {
  const [width, height, left, right, top, bottom] = [400, 170, 30, 8, 10, 26];
  const measured = row.path.flatMap((point, at) => point ? [{at, shift: point[0], low: point[1], high: point[2]}] : []);
  // In halves, and up to 1 at least, so that a small shift looks small.
  const halves = Math.max(Math.ceil(2 * Math.max(...measured.map(({high}) => high))), 2);
  const step = (width - left - right) / data.groups.length;
  const x = (at) => left + step * (at + 0.5), y = (shift) => height - bottom - (height - bottom - top) * 2 * shift / halves;
  const figure = add(answer, "figure", "", {class: "path"});
  const svg = add(figure, "svg", "", {viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": "The word's shift in each period, as listed below"});
  for (let half = 0; half <= halves; half += Math.ceil(halves / 5)) {
    add(svg, "path", "", {class: "rule", d: `M${left} ${y(half / 2)}H${width - right}`});
    add(svg, "text", half / 2, {x: left - 5, y: y(half / 2) + 4, "text-anchor": "end"});
  }
  // A name is left out where there is no room for the whole of it.
  let free = 0;
  data.groups.forEach((name, at) => {
    const label = add(svg, "text", name, {y: height - 6}), length = label.getComputedTextLength();
    const start = Math.min(Math.max(x(at) - length / 2, 0), width - length);
    if (start < free) return label.remove();
    label.setAttribute("x", start);
    add(svg, "path", "", {class: "rule", d: `M${x(at)} ${y(0)}v6`});
    free = start + length + 14;
  });
  const draw = (name, part) => add(svg, "path", "", {class: name, d: measured.map(part).join("")});
  draw("interval", ({at, low, high}) => `M${x(at)} ${y(low)}V${y(high)}`);
  // The line breaks at a period that was not measured.
  draw("line", ({at, shift}) => `${row.path[at - 1] ? "L" : "M"}${x(at)} ${y(shift)}`);
  draw("dots", ({at, shift}) => `M${x(at)} ${y(shift)}h0`);
  const first = data.groups[measured[0].at];
  const caption = add(figure, "figcaption", `The shift from ${first}, with its 95% interval.`);
  if (measured.length < data.groups.length) caption.append(" A period with too few uses has no point.");
  if (row.ends[0] !== first) caption.append(" The largest shift is between two later periods, so it is not drawn.");
}

function addQuotation(parent, word, sentence, [source, fields]) {
  const spelling = word.replace(/[$()*+./?[\\\]^{|}]/g, "\\$&").replaceAll("_", "[ _]");
  const pattern = new RegExp(`(?<![\\p{L}\\p{N}])(${word === "0" ? "\\d+(?:[.,:/-]\\d+)*" : spelling})(?![\\p{L}\\p{N}])`, "iu");
  const quotation = add(parent, "blockquote", "", {dir: "auto"});
  sentence.split(pattern).forEach((piece, at) => at % 2 ? add(quotation, "mark", piece) : quotation.append(piece));
  if (!fields) return add(quotation, "small", source);
  const citation = add(quotation, "details");
  add(citation, "summary", source);
  add(citation, "small", fields);
}

function addGroup(parent, row, at) {
  const section = add(parent, "section"), heading = add(section, "h3");
  const [shift, low, high] = row.path[at].map((figure) => figure.toFixed(2)), first = row.path.findIndex(Boolean);
  const figures = data.groups.length > 2 && at > first ? `, shift ${shift} (${low} to ${high})` : "";
  add(heading, "bdi", data.groups[at]);
  add(heading, "small", ` ${uses(row.counts[at])}${figures}`);
  if (!row.evidence) return;
  const [neighbors, contexts, sentence, citation] = row.evidence[at], terms = add(section, "dl");
  for (const [term, words] of [["Neighbours", neighbors], ["Contexts", contexts]].filter(([, words]) => words.length)) {
    const line = add(terms, "div");
    add(line, "dt", `${term}: `);
    addWordLinks(add(line, "dd"), words);
  }
  addQuotation(section, row.word, sentence, data.citations[citation]);
}

function countsIn(counts, isWanted = () => true) {
  return counts.flatMap((count, at) => isWanted(at) ? [`${data.groups[at]} (${thousands(count)})`] : []).join(", ");
}

function addCompareCommand(word) {
  const [run, against] = data.runs.map(fromPage), option = word.startsWith("-") ? [`--word=${word}`] : ["--word", word];
  addCommand(answer, "compare", run, ...(against ? ["--against", against] : []), ...data.options, ...option);
}

function addSentencesCommand(word) {
  add(answer, "p", "To read all its sentences:", {class: "soft"});
  addSearchCommand(answer, data.runs[0], word);
}

function showTested(row) {
  addHeading(row.word, row.significant ? "significant" : "not significant");
  add(answer, "p", row.finding, {class: "finding"});
  const shift = data.groups.length > 2 ? `Its largest shift, between ${row.ends.join(" and ")}, is` : "Its shift is";
  const p = row.p.startsWith("<") ? row.p : `= ${row.p}`;
  add(answer, "p", `${shift} ${row.shift.toFixed(2)} (95% interval ${row.interval}), p ${p}.`, {class: "soft"});
  const echoes = data.rows.filter((other) => other.echoOf === row.word).map((other) => other.word);
  if (echoes.length) addWordLinks(add(answer, "p", "These differ too, but only beside this word, as in a new collocation: "), echoes);
  if (data.groups.length > 2 && data.isOrdered) addPath(row);
  else if (data.groups.length > 2) add(answer, "p", `Each group's shift is from ${data.groups[row.path.findIndex(Boolean)]}.`, {class: "soft"});
  const groups = add(answer, "div", "", {class: "beside"});
  row.path.forEach((point, at) => point && addGroup(groups, row, at));
  if (row.path.includes(null)) add(answer, "p", `Too few uses to compare: ${countsIn(row.counts, (at) => !row.path[at])}.`, {class: "soft"});
  if (!row.evidence) {
    const line = add(answer, "p", "The page has no room for this word's neighbours, contexts and examples. They are in ", {class: "gap"});
    add(line, "a", data.table, {href: data.table});
    line.append(".");
  }
  if (row.word !== "0") addSentencesCommand(row.word);
  add(add(answer, "p", "", {class: "steps"}), "a", "← All words", {href: listAddress});
}

function showUntested(word, reason, counts = []) {
  addHeading(word, "not tested");
  const line = add(answer, "p", "It was not tested: ", {class: "finding"});
  reason.split("`").forEach((piece, at) => at % 2 ? add(line, "code", piece) : line.append(piece));
  if (counts.length) add(answer, "p", `Uses: ${countsIn(counts)}.`, {class: "soft"});
  addSentencesCommand(word);
}

function whyRare(word) {
  const count = vocabulary.counts[known.places.get(word)];
  if (/^\p{P}+$/u.test(word)) return "it is punctuation.";
  if (!count) return "it occurs only in documents that are in no group.";
  return `it has ${uses(count)} in all the groups together. A test needs ${data.minCount} in each of two groups, spread over several units and not counting repeated passages.`;
}

function showUnknown(typed) {
  addHeading(typed, "not tested");
  let reason = `It is not among the ${thousands(vocabulary.words.length)} commonest words. It is misspelt, or too rare to test.`;
  if (data.isChosen) reason = "It was not among the words chosen for this comparison. This tests it:";
  else if (vocabulary.isWhole) reason = "It is not in the vocabulary. It is misspelt, or too rare to be kept.";
  add(answer, "p", reason, {class: "finding"});
  if (data.isChosen) addCompareCommand(typed);
  if (data.hasLemmas) add(answer, "p", "The run's words are lemmas, so try the dictionary form.");
  addSuggestions(answer, known.suggestions(typed));
}

function show(typed) {
  answer.replaceChildren();
  home.hidden = Boolean(typed);
  if (!typed) return showList();
  const word = lastWord = known.find(typed);
  if (word === undefined) showUnknown(typed);
  else if (rows.has(word)) showTested(rows.get(word));
  else if (untested.has(word)) showUntested(word, untested.get(word).reason, untested.get(word).counts);
  else showUntested(word, whyRare(word));
}

// After a step in the list or back to it, the keyboard goes on from there.
function focusList() {
  if (home.hidden || document.activeElement === kind) return;
  const link = [...list.querySelectorAll("th a")].find((link) => link.textContent === lastWord);
  lastWord = undefined;
  if (link) return link.focus();
  list.focus({preventScroll: true});
  if (kind.getBoundingClientRect().top < 0) kind.scrollIntoView();
}

Promise.all([unpacked("comparison"), unpacked("vocabulary")]).then((found) => {
  [data, vocabulary] = found;
  data.rows.forEach((row, place) => { row.evidence = data.evidence[place]; });
  rows = new Map(data.rows.map((row) => [row.word, row]));
  untested = new Map(data.untested.map(([word, reason, counts]) => [word, {word, reason, counts}]));
  known = new WordList([...new Set([...vocabulary.words, ...rows.keys(), ...untested.keys()])]);
  lists = makeLists();
  for (const [value, {title, words}] of lists) add(kind, "option", `${title} (${thousands(words.length)})`, {value});
  kind.addEventListener("change", () => { location.hash = addressOf(kind.value, 1); });
  followWord(input, answer, show);
  addEventListener("hashchange", focusList);
});
