// The views. Each is a function from the run and its address to a title and some content.

import { go, linkTo, linkWith } from "./address.js";
import { neighbors, sketch } from "./company.js";
import { contrastedSketch, keywords } from "./contrasts.js";
import { fieldChoices, form, valueBox, wordBox } from "./controls.js";
import { counted, fill, html, labelled, select, whole } from "./dom.js";
import { frequency } from "./frequency.js";
import { gap, panel, problem } from "./panel.js";
import { concordance } from "./sentences.js";

const SAMPLED_LINES = 10,
  LINES = 50,
  MOST_SHOWN_LINES = 2000;

export const VIEWS = { word, lines, words, parts };

export function home(run) {
  const sizes = [counted(run.documents, "document"), counted(run.sentences, "sentence"), counted(run.tokens, "token")];
  const fields = run.fields.map((field) => field.name).filter((name) => !name.includes(":"));
  const fact = (name, values) =>
    values.length > 0 && html("div", {}, html("dt", {}, name), " ", html("dd", {}, values.join(", ")));
  const example = ([query, meaning]) =>
    html(
      "li",
      {},
      html("a", { href: linkTo("word", { q: query }) }, html("code", {}, query)),
      " ",
      html("small", {}, meaning),
    );
  const examples = [
    [run.lang === "pt" ? '".*ção"' : '".*tion"', "words with an ending"],
    ['"[A-Z].*"{3}', "three capitalised words in a row"],
  ];
  if (run.has_tags) examples.push(['[upos="ADJ"] [upos="NOUN"]', "an adjective and then a noun"]);
  if (run.has_tags) examples.push(['[upos="VERB"] =object=> [upos="PROPN"]', "a verb with a name as its object"]);
  const way = (title, ...content) => html("section.panel", {}, html("h2", {}, title), content);
  const content = [
    html("h1", {}, run.name),
    html("dl", {}, fact("Text", sizes), fact("Fields", fields), fact("Models", run.models)),
    html(
      "div.beside.ways",
      {},
      way(
        "Look up a word",
        html(
          "p",
          {},
          "Type a word or a term above, for its sketch, nearest words, frequency and sentences. Every number opens the sentences behind it.",
        ),
      ),
      way("Find a pattern", html("ul", {}, examples.map(example))),
      way(
        "Contrast",
        html(
          "p",
          {},
          "See what sets ",
          html("a", { href: linkTo("words") }, "two words"),
          " apart, or ",
          html("a", { href: linkTo("parts") }, "two parts of the corpus"),
          ".",
        ),
      ),
    ),
    Object.keys(run.gaps).map((lack) => gap(run, lack)),
  ];
  return [run.name, content];
}

function word(run, address) {
  if (!address.q) return home(run);
  const { q, where } = address;
  const lead = html("div.lead", { role: "status" });
  const page = html("div.word-page");
  // Whatever is wrong with the query is said once, and not by each panel.
  const withoutHits = (message) => {
    page.classList.add("without-hits");
    fill(lead, message);
  };
  const draw = (answer) => {
    const all = linkTo("lines", { q });
    if (answer.total) fill(lead, html("p", {}, html("a", { href: all }, answer.summary)));
    else withoutHits(noHits(answer, address));
    const isCut = answer.total > answer.rows.length;
    return [
      concordance(run, answer),
      isCut && html("p.more", {}, html("a", { href: all }, `All ${whole(answer.total)} lines`)),
    ];
  };
  const options = { query: q, where, sample: SAMPLED_LINES };
  const onError = (error) => withoutHits(problem(error));
  // The slowest question is asked first.
  const collocates = sketch(run, address);
  const sentences = panel({ id: "sentences", title: "Sentences", question: "search", options, draw, onError });
  const overview = html("div.overview", {}, frequency(run, address, [q]), neighbors(run, address));
  return [q, fill(page, html("h1", { lang: run.lang }, q), lead, overview, collocates, sentences)];
}

function noHits({ suggestions }, { view, where, within }) {
  const links = suggestions.map((q, at) => [at > 0 && ", ", html("a", { href: linkTo(view, { q }) }, q)]);
  const place = where.length || within.length ? "these documents" : "the corpus";
  return html("p.gap", {}, `It does not occur in ${place}. `, links.length > 0 && ["Did you mean ", links, "?"]);
}

function lines(run, address) {
  if (!address.q) return home(run);
  const { q, sort, title = q } = address;
  const size = Number(address.limit ?? LINES);
  const amount = address.seed ? { sample: size, seed: Number(address.seed) } : { limit: size };
  const options = { query: q, where: [...address.where, ...address.within], sort, ...amount };
  const fields = fieldChoices(run.fields.filter((field) => !field.name.includes(":")));
  const orders = [
    ["", "place in the text"],
    ["left", "words before"],
    ["match", "match"],
    ["right", "words after"],
    ...fields,
  ];
  const choice = (name, choices) =>
    select(
      { id: name, onchange: (event) => go(linkWith({ [name]: event.target.value })) },
      choices,
      address[name] ?? "",
    );
  const controls = [
    labelled(
      "show",
      choice("seed", [
        ["", "the first"],
        [address.seed ?? "1", "a random sample"],
      ]),
    ),
    labelled("sort by", choice("sort", orders)),
  ];
  const draw = (answer) => {
    if (!answer.total) return noHits(answer, address);
    const hasMore = answer.total > size && size < MOST_SHOWN_LINES;
    const more = html(
      "a",
      { id: "more-lines", href: linkWith({ limit: Math.min(3 * size, MOST_SHOWN_LINES) }) },
      "Show more lines",
    );
    return [html("p.soft", {}, answer.summary), concordance(run, answer, sort), hasMore && html("p.more", {}, more)];
  };
  const onward = [
    html("a", { href: linkTo("word", { q: address.word ?? q }) }, `Look up “${address.word ?? title}”`),
    address.versus &&
      html(
        "a",
        { href: linkTo("words", { q: address.versus, versus: address.word }) },
        `Contrast it with “${address.versus}”`,
      ),
  ];
  const content = panel({ id: "sentences", title: "Concordance", controls, question: "search", options, draw });
  return [title, [html("h1", { lang: run.lang }, title), html("p.choices", {}, onward), content]];
}

function words(run, address) {
  const { q, versus, pos, where } = address;
  const choosing = form(
    "Words",
    (given) => go(linkTo("words", given)),
    labelled("One word", wordBox({ id: "first-word", name: "q", value: q, required: true })),
    labelled("The other", wordBox({ id: "second-word", name: "versus", value: versus, required: true })),
    html("button.primary", { id: "contrast-words" }, "Contrast"),
  );
  const isChosen = Boolean(q && versus);
  const title = isChosen ? `${q} and ${versus}` : "Two words";
  const found = isChosen && [
    contrastedSketch(run, { word: q, versus, pos, where }),
    q !== versus && frequency(run, address, [q, versus]),
  ];
  return [
    title,
    [html("h1", {}, title), choosing, found || html("p.soft", {}, "See which collocates each of two words prefers.")],
  ];
}

function parts(run, address) {
  if (!run.fields.length) {
    const lack = gap(run, "fields") ?? html("p", {}, "None of this run’s fields puts its documents into groups.");
    return ["Two parts", [html("h1", {}, "Two parts"), lack]];
  }
  const { by, group, unit, where, q } = address;
  const design = { by, group, unit, where, control: address.control ? [address.control] : [] };
  const title = by ? group.join(" and ") || `Each ${by.split(":").at(-1)} against the rest` : "Two parts";
  const found = Boolean(by) && [
    Boolean(q) && contrastedSketch(run, { word: q, ...design }),
    keywords(run, address, design),
  ];
  const hint = html(
    "p.soft",
    {},
    "A part is a value, a list such as news,sport, or a range such as 1990..1999. Leave both empty to set each value against the rest.",
  );
  return [title, [html("h1", {}, title), partsForm(run, address), found || hint]];
}

function partsForm(run, address) {
  const boxes = ["first", "second"].map((name, at) => valueBox({ id: `${name}-part`, name, value: address.group[at] }));
  const offer = (field) => boxes.forEach((box) => box.offer(field));
  const propose = (field) => {
    offer(field);
    const { values } = field,
      half = Math.ceil(values.length / 2);
    const halves = [`${values[0]}..${values[half - 1]}`, `${values[half]}..${values.at(-1)}`];
    const proposed = field.is_ordered && values.length > 3 ? halves : values;
    boxes.forEach((box, at) => (box.input.value = proposed[at] ?? ""));
  };
  const field = run.fields.find((each) => each.name === (address.by ?? run.usual_field)) ?? run.fields[0];
  (address.by ? offer : propose)(field);
  const plain = fieldChoices(run.fields.filter((each) => !each.name.includes(":")));
  const kinds = (run.gaps.parses ? ["words", "terms"] : ["words", "lemmas", "terms"]).map((kind) => [kind, kind]);
  const onchange = (event) => propose(run.fields[event.target.selectedIndex]);
  return form(
    "Parts",
    ({ first, second, ...given }) => go(linkTo("parts", { ...given, group: [first.trim(), second.trim()] })),
    labelled("Field", select({ id: "by", name: "by", onchange }, fieldChoices(run.fields), field.name)),
    labelled("One part", boxes[0].element),
    labelled("The other", boxes[1].element),
    labelled("Count", select({ id: "items", name: "items" }, kinds, address.items)),
    labelled("Allow for", select({ id: "control", name: "control" }, [["", "nothing"], ...plain], address.control)),
    labelled(
      "Independent unit",
      select({ id: "unit", name: "unit" }, [["", "find it"], ["document", "document"], ...plain], address.unit),
    ),
    labelled("A word (optional)", wordBox({ id: "part-word", name: "q", value: address.q })),
    html("button.primary", { id: "contrast-parts" }, "Contrast"),
  );
}
