// Concordance lines, and the passage that a line opens.

import { linkWith } from "./address.js";
import { html } from "./dom.js";
import { panel } from "./panel.js";

const LONGEST_CONTEXT = 90,
  CITED_FIELDS = 2,
  LONGEST_CITED_VALUE = 12,
  SENTENCES_AROUND = 3;
// A row's fields come after its left, match, right, document and sentence.
const FIRST_FIELD = 5;

export function concordance(run, { rows, columns }, sortedBy) {
  // A name such as 1962-Kennedy.txt already gives the date and the speaker.
  const isInName = (row, name) =>
    row.document.toLowerCase().includes(
      String(row[name] ?? "")
        .slice(0, 4)
        .toLowerCase(),
    );
  const adds = (name) => rows.filter((row) => isInName(row, name)).length < rows.length / 2;
  const isShort = (name) => rows.every((row) => String(row[name] ?? "").length <= LONGEST_CITED_VALUE);
  const fields = columns.slice(FIRST_FIELD);
  const isFlag = (name) => rows.every((row) => /^(true|false)$/i.test(row[name]));
  const telling = fields.filter((name) => name !== sortedBy && isShort(name) && adds(name) && !isFlag(name));
  const cited = [...fields.filter((name) => name === sortedBy), ...telling].slice(0, CITED_FIELDS);
  return html(
    "ol.lines",
    { lang: run.lang },
    rows.map((row) => html("li", {}, line(row, cited))),
  );
}

function line(row, cited) {
  const href = linkWith({ sentence: row.sentence, match: row.match, at: row.left.length });
  const left = row.left.length > LONGEST_CONTEXT ? row.left.slice(-LONGEST_CONTEXT).replace(/^\S*/, "…") : row.left;
  const right =
    row.right.length > LONGEST_CONTEXT ? row.right.slice(0, LONGEST_CONTEXT).replace(/\S*$/, "…") : row.right;
  // A row does not say where the text had no space, so the punctuation must.
  const before = /(\p{L}-|[([/$“])$/u.test(left) ? "" : " ";
  const after = /^([.,;:!?)\]/%”]|['’-]\p{L})/u.test(right) ? "" : " ";
  const values = cited.map((name) => row[name]).filter((value) => value !== null);
  return html(
    "a",
    { href },
    html("span.left", {}, html("span", {}, left, before)),
    html("span.right", {}, html("mark", {}, row.match), after, right),
    html(
      "cite",
      { title: row.document },
      html("span", {}, row.document),
      values.map((value) => html("span", {}, value)),
    ),
  );
}

export function passage(run, address) {
  const sentence = Number(address.sentence),
    around = Number(address.around ?? SENTENCES_AROUND);
  const draw = ({ summary, rows, fields }) => {
    const texts = rows.map((row) => [row.sentence === sentence ? marked(row.text, address) : row.text, " "]);
    const hasMore = rows[0].sentence === sentence - around || rows.at(-1).sentence === sentence + around;
    // A wider passage takes the place of this one, so that Back still closes it.
    const widen = () => location.replace(linkWith({ around: 3 * around }));
    const known = Object.entries(fields).filter(([, value]) => value !== null);
    return [
      html("h2", {}, summary),
      html("p.passage", { lang: run.lang }, texts),
      hasMore && html("p", {}, html("button.link", { id: "widen", onclick: widen }, "Show more of the document")),
      html(
        "dl.fields",
        {},
        known.map(([name, value]) => html("div", {}, html("dt", {}, name), " ", html("dd", {}, value))),
      ),
    ];
  };
  return panel({ id: "passage", question: "excerpt", options: { sentence, around }, draw });
}

function marked(text, { match = "", at = 0 }) {
  const start = match ? text.indexOf(match, Number(at)) : -1;
  if (start < 0) return html("span.cited", {}, text);
  return html("span.cited", {}, text.slice(0, start), html("mark", {}, match), text.slice(start + match.length));
}
