// What sets two words or two parts of the corpus apart: collocates and keywords, each with its interval.

import { having, linkTo, linkWith } from "./address.js";
import { byRelation, collocateLink, otherTags } from "./company.js";
import { html, rounded, table, whole } from "./dom.js";
import { panel } from "./panel.js";

// The log ratios at the left and right ends of a drawn interval.
const AXES = { leftward: [6, -6], rightward: [-6, 6], oneSided: [-2, 10] };
const KEYWORDS = 20;

/** Of two words if the `options` have `versus`, and otherwise of one word in the groups. */
export function contrastedSketch(run, options) {
  const draw = ({ rows, columns, summary, words }) => {
    const sides = columns.filter((name) => name.startsWith("count_")).map((name) => name.slice("count_".length));
    const evidence = (row, side) => {
      if (options.versus) return collocateLink(row, side, row[`query_${side}`] ?? row.query);
      return collocateLink(row, words[0].name, row.query, having(options.by, side));
    };
    const isPair = sides.length === 2;
    const line = (row) => {
      const side = sides.indexOf(row.favours);
      const name = html("a", { href: evidence(row, row.favours), lang: run.lang, title: row.example }, row.collocate);
      const uses = (each) => countCell(row[`count_${each}`], evidence(row, each));
      const counts = isPair ? sides.map(uses) : [html("td", {}, row.favours), uses(row.favours)];
      const axis = isPair ? [AXES.leftward, AXES.rightward][side] : AXES.oneSided;
      const cells = ratioCells(row, row.log_ratio, row.low, row.high, isPair ? side : 0, axis);
      return html("tr", {}, html("th", { scope: "row" }, name), counts, cells);
    };
    const headings = isPair ? sides.map((side) => `${side}.n`) : ["most in", "uses.n"];
    const card = (relation, own) => table([relation, ...headings, "", "ratio, interval.n"], own.map(line));
    return [
      html("p.choices", {}, html("span", {}, summary), otherTags(words[0])),
      rows.length > 0 && legend(isPair ? sides : [], "for each use of the word"),
      byRelation(rows, card, "wide"),
    ];
  };
  const title = options.versus ? "Collocates" : `Collocates of “${options.word}”`;
  return panel({ id: "contrast", title, question: "sketch", options, draw });
}

export function keywords(run, address, design) {
  const limit = Number(address.limit ?? KEYWORDS);
  const draw = ({ rows, queries, groups, summary }) => {
    const isPair = groups.length === 2;
    const line = (row) => {
      const evidence = (group) =>
        linkTo("lines", { q: queries[rows.indexOf(row)], title: row.word, word: row.word, within: group });
      const own = evidence(having(design.by, row.group));
      const rest = groups.filter((group) => group !== row.group);
      const others =
        isPair || design.group.length ? having(design.by, rest.join()) : having(design.by, row.group, "!=");
      // A pair's ratios are all of one group against the other, so the other's own are upside down.
      const isInverted = row.log_ratio < 0;
      const [here, elsewhere] = isInverted ? [row.reference_count, row.count] : [row.count, row.reference_count];
      const ratio = isInverted
        ? [row.log_ratio, row.high, row.low].map((value) => value && -value)
        : [row.log_ratio, row.low, row.high];
      const name = html("th", { scope: "row" }, html("a", { href: own, lang: run.lang, title: row.example }, row.word));
      const side = isPair ? groups.indexOf(row.group) : 0;
      return html(
        "tr",
        {},
        name,
        countCell(here, own),
        countCell(elsewhere, evidence(others)),
        ratioCells(row, ...ratio, side, AXES.oneSided),
      );
    };
    const card = (group) => {
      const lines = rows.filter((row) => row.group === group).map(line);
      return (
        lines.length > 0 &&
        html("div", {}, table([group, "here.n", isPair ? "there.n" : "the rest.n", "", "ratio, interval.n"], lines))
      );
    };
    const isCut = groups.some((group) => rows.filter((row) => row.group === group).length === limit);
    const more = html("a", { id: "more-keywords", href: linkWith({ limit: 3 * limit }) }, "Longer lists");
    return [
      html("p.choices", {}, html("span", {}, summary), isCut && more),
      !rows.some((row) => row.significant) &&
        html("p.gap", {}, "None of these is significant. They are only the nearest to it."),
      legend([], "per token"),
      html("div.cards.wide", {}, groups.map(card)),
    ];
  };
  const options = { ...design, items: address.items, limit };
  return panel({ id: "keywords", title: "Keywords", question: "keywords", options, draw });
}

function legend(sides, base) {
  const keys = sides.map((side, at) =>
    html("span", {}, html("i", { "--tone": `var(--series-${at + 1})` }), `more with ${side}`),
  );
  const meaning = `A ratio says how many times as frequent it is, ${base}, with a 95% interval. A hollow dot is not significant.`;
  return [keys.length > 0 && html("p.legend", {}, keys), html("p.legend.soft", {}, meaning)];
}

function countCell(count, href) {
  return html("td.n", {}, count ? html("a", { href }, whole(count)) : "0");
}

/** The interval as a drawing and in figures. */
function ratioCells({ significant }, logRatio, low, high, side, [left, right]) {
  const place = (value) => Math.max(Math.min((value - left) / (right - left), 1), 0);
  const ends = [place(low ?? logRatio), place(high ?? logRatio)];
  const places = {
    "--origin": place(0),
    "--at": place(logRatio),
    "--from": Math.min(...ends),
    "--to": Math.max(...ends),
  };
  const drawing = html(significant ? "div.interval.significant" : "div.interval", {
    ...places,
    "--tone": `var(--series-${side + 1})`,
  });
  const times = (value) => (2 ** value > 999 ? "999+" : rounded(Number((2 ** value).toFixed(2))));
  const interval = low !== null && high !== null && html("small", {}, ` ${times(low)}–${times(high)}`);
  const verdict = !significant && html("span.unseen", {}, ", not significant");
  return [html("td.drawn", {}, drawing), html("td.n.ratio", {}, `${rounded(2 ** logRatio)}×`, interval, verdict)];
}
