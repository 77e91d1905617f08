// The company that a word keeps: its collocates by relation, and its nearest words in each model.

import { currentAddress, linkTo, linkWith } from "./address.js";
import { counted, html, table, whole } from "./dom.js";
import { gap, panel } from "./panel.js";

// Those past these are mostly rare prepositions.
const SHOWN_RELATIONS = 10;
const MORE_COLLOCATES = 30,
  MOST_SET_APART = 12;

export function sketch(run, address) {
  const limit = address.collocates && Number(address.collocates);
  const options = { word: address.q, pos: address.pos, where: address.where, limit };
  const draw = ({ rows, summary, words: [word] }) => {
    const line = (row) => {
      const href = collocateLink(row, word.name, row.query);
      const name = html("th", { scope: "row" }, html("a", { href, lang: run.lang, title: row.example }, row.collocate));
      return html(
        "tr.linked",
        {},
        name,
        html("td.n", {}, whole(row.count)),
        html("td.n.soft", {}, row.score.toFixed(1)),
      );
    };
    const card = (relation, own) => table([relation, "uses.n", "logDice.n"], own.map(line));
    const uses = html(
      "a",
      { href: linkTo("lines", { q: word.query, title: `${word.name}, in any form` }) },
      `${summary}, in any form`,
    );
    const lengths = html(
      "a",
      { id: "more-collocates", href: linkWith({ collocates: limit ? null : MORE_COLLOCATES }) },
      limit ? "Shorter lists" : "Longer lists",
    );
    return [
      html("p.choices", {}, uses, otherTags(word), rows.length > 0 && lengths),
      rows.length ? byRelation(rows, card) : html("p.soft", {}, "It has no collocates."),
      gap(run, "parses"),
    ];
  };
  return panel({ id: "sketch", title: "Word sketch", question: "sketch", options, draw });
}

/** Links to the same view of the word's other parts of speech. */
export function otherTags({ pos, tags }) {
  const others = Object.entries(tags).filter(([tag]) => tag !== pos);
  // The uses are those of the whole corpus.
  const count = (uses) => !currentAddress().where.length && ` (${counted(uses, "use")})`;
  return others.map(([tag, uses]) => html("a", { href: linkWith({ pos: tag }) }, `As ${tag}`, count(uses)));
}

export function collocateLink(row, word, query, within) {
  // A preposition's relation, as in "on …", has a place for the collocate.
  const filled = row.relation.replace("…", () => row.collocate);
  const phrase = row.relation.startsWith("…") ? `${filled} … ${word}` : `${word} … ${filled}`;
  const title = row.relation.includes("…") ? phrase : `${word} · ${row.relation} · ${row.collocate}`;
  return linkTo("lines", { q: query, title, word: row.collocate, within });
}

/** A card for each relation. */
export function byRelation(rows, card, kind = "narrow") {
  const relations = [...new Set(rows.map((row) => row.relation))];
  const cardOf = (relation) =>
    card(
      relation,
      rows.filter((row) => row.relation === relation),
    );
  const cards = (some) =>
    html(
      `div.cards.${kind}`,
      {},
      some.map((relation) => html("div", {}, cardOf(relation))),
    );
  const rarer = relations.slice(SHOWN_RELATIONS);
  return [
    cards(relations.slice(0, SHOWN_RELATIONS)),
    rarer.length > 0 &&
      html("details", { id: "rarer" }, html("summary", {}, counted(rarer.length, "rarer relation")), cards(rarer)),
  ];
}

export function neighbors(run, address) {
  if (run.gaps.models) {
    const heading = html("div.heading", {}, html("h2", {}, "Nearest words"));
    return html("section", { id: "neighbors" }, heading, gap(run, "models"));
  }
  const draw = ({ rows, queries, models, forms, terms }) => {
    const line = (row, { rare }) => {
      const word = row.neighbor.replaceAll("_", " ");
      const href = linkTo("lines", { q: queries[rows.indexOf(row)], title: word, word, versus: address.q });
      const count = Object.hasOwn(rare, row.neighbor) && html("small", {}, ` (${rare[row.neighbor]}×)`);
      const name = html("th", { scope: "row" }, html("a", { href, lang: run.lang }, word), count);
      return html("tr.linked", {}, name, html("td.n.soft", {}, row.cosine.toFixed(2)));
    };
    const card = (model) => {
      const lines = rows.filter((row) => row.model === model.name).map((row) => line(row, model));
      const unknown = html("tr", {}, html("td.soft", { colspan: 2 }, "Not in its vocabulary."));
      return html("div", {}, table([model.name, "cosine.n"], lines.length ? lines : unknown));
    };
    if (!rows.length) return html("p.soft", {}, "No model has a vector for it.");
    return [
      html("div.cards.models", {}, models.map(card)),
      setApart("Its other forms", forms),
      setApart("Terms that contain it", terms),
      models.some(({ rare }) => Object.keys(rare).length) &&
        html("p.notes", {}, "A rare word has its count beside it."),
      address.where.length > 0 && html("p.notes", {}, "The models learnt from all documents, whatever the filter."),
    ];
  };
  return panel({ id: "neighbors", title: "Nearest words", question: "neighbors", options: { word: address.q }, draw });
}

/** These would crowd out the other neighbours. */
function setApart(name, entries) {
  const words = entries.slice(0, MOST_SET_APART).map((entry) => entry.replaceAll("_", " "));
  const links = words.map((q, at) => [at > 0 && ", ", html("a", { href: linkTo("word", { q }) }, q)]);
  const more = entries.length > words.length && ` and ${entries.length - words.length} more`;
  return words.length > 0 && html("p.apart", {}, html("span.soft", {}, `${name}: `), links, more);
}
