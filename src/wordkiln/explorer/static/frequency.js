// How often queries occur over a field: a trend for numbers and dates, and bars for anything else.

import { go, having, linkTo, linkWith } from "./address.js";
import { lineChart } from "./chart.js";
import { fieldChoices } from "./controls.js";
import { counted, html, labelled, rounded, select, table, whole } from "./dom.js";
import { gap, panel } from "./panel.js";

const MOST_SHOWN_DOCUMENTS = 50,
  MOST_QUICK_DOCUMENTS = 20_000,
  MOST_BARS = 500;

/** Several queries can be shown only over numbers or dates. */
export function frequency(run, address, queries) {
  const fields = run.fields.filter((field) => field.is_ordered || queries.length === 1);
  const usual = fields.find((field) => field.name === run.usual_field) ?? fields[0];
  const isQuickByDocument = queries.length === 1 && run.documents <= MOST_QUICK_DOCUMENTS;
  const over = address.over ?? usual?.name ?? (isQuickByDocument && "document");
  if (!over) return queries.length === 1 && withoutFields(run);
  const choices = [...fieldChoices(fields), ...(queries.length === 1 ? [["document", "document"]] : [])];
  const onchange = (event) => go(linkWith({ over: event.target.value }));
  const shared = {
    id: "frequency",
    title: "Frequency",
    controls: labelled("over", select({ id: "over", onchange }, choices, over)),
  };
  if (fields.find((field) => field.name === over)?.is_ordered) {
    const options = { queries, over, where: address.where };
    return panel({ ...shared, question: "trend", options, draw: (answer) => trend(answer, queries, over) });
  }
  const limit = over === "document" ? MOST_SHOWN_DOCUMENTS : undefined;
  const options = { query: queries[0], count_by: over, where: address.where, limit };
  return panel({
    ...shared,
    question: "counts",
    options,
    draw: (answer) => [bars(answer, queries[0], over), lackOfFields(run)],
  });
}

function withoutFields(run) {
  const byDocument = html(
    "p",
    {},
    html("a", { href: linkWith({ over: "document" }) }, "The documents that use it most"),
  );
  return html(
    "section",
    { id: "frequency" },
    html("div.heading", {}, html("h2", {}, "Frequency")),
    byDocument,
    lackOfFields(run),
  );
}

function lackOfFields(run) {
  return (
    run.gaps.fields && html("details.apart", {}, html("summary", {}, "Over time or by author?"), gap(run, "fields"))
  );
}

function trend({ rows, periods }, queries, over) {
  const points = rows.map((row, at) => {
    const interval = row.low === null ? "" : ` (${rounded(row.low)} to ${rounded(row.high)})`;
    const name = queries.length > 1 ? `${row.query}, ${periods[at].label}` : periods[at].label;
    const description = `${name}: ${rounded(row.value)} per million${interval}, ${counted(row.count, "hit")}`;
    const href = linkTo("lines", { q: row.query, within: having(over, periods[at].label) });
    return { ...row, ...periods[at], description, href };
  });
  const key = (query, at) => html("span", {}, html("i", { "--tone": `var(--series-${at + 1})` }), query);
  const series = queries.map((query) => points.filter((point) => point.query === query));
  return [
    queries.length > 1 && html("p.legend", {}, queries.map(key)),
    lineChart(series, "Hits per million tokens, with 95% intervals. A point opens its sentences."),
  ];
}

function bars({ rows, columns: [column] }, query, over) {
  const ranked = over === "document" ? rows : [...rows].sort((one, other) => other.per_million - one.per_million);
  const length = (row) => (over === "document" ? row.count : row.per_million);
  const line = (row) => {
    const href = row[column] === null ? null : linkTo("lines", { q: query, within: having(over, row[column]) });
    const bar = html("div.bar", {}, html("div", { "--share": length(row) / length(ranked[0]) || 0 }));
    const name = html("th", { scope: "row" }, html("a", { href }, row[column] ?? "(none)"));
    return html(
      "tr.linked",
      {},
      name,
      html("td.drawn", {}, bar),
      html("td.n", {}, rounded(row.per_million)),
      html("td.n", {}, whole(row.count)),
    );
  };
  return [
    html("div.tall", {}, table([over, "", "per million.n", "hits.n"], ranked.slice(0, MOST_BARS).map(line))),
    rows.length > MOST_BARS &&
      html("small", {}, `These are the first ${MOST_BARS}. The CSV has all ${whole(rows.length)}.`),
  ];
}
