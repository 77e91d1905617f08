// A part of a view: one question, its progress, and its answer with a download and the command.

import { Work, workFor } from "./asking.js";
import { fill, html, whole } from "./dom.js";

const MILLISECONDS_BETWEEN_UPDATES = 200;
// A browser holds a download in memory. The command's --out has no such limit.
const MOST_DOWNLOADED_ROWS = 200_000;
const LACKS = {
  parses: "This run has no parses, which give lemmas and grammar.",
  models: "This run has no models, which give nearest words.",
  fields: "This run has no fields, such as a year or an author.",
};

/** `draw` makes the content from the answer. A question that does not apply to the word leaves no panel. */
export function panel({ id, title, controls, question, options, draw, onError }) {
  const body = html("div.body");
  // It shows only with the keyboard's focus, and spares a press of Tab for each row.
  const skip = html(
    "button.link.skip",
    { onclick: () => body.querySelector(".actions button")?.focus() },
    "Skip to its end",
  );
  const heading = html("div.heading", {}, title && html("h2", { id: `${id}-title` }, title), controls, skip);
  const section = html("section", { id, "aria-labelledby": title && `${id}-title` }, heading, body);

  async function load() {
    const work = workFor(question, options);
    section.classList.remove("failed");
    section.setAttribute("aria-busy", true);
    fill(body, progressOf(work));
    try {
      const answer = await work.answer;
      if (answer) fill(body, draw(answer), footer(answer, question, options));
      else section.remove();
      section.querySelector(".cited")?.scrollIntoView({ block: "nearest" });
    } catch (error) {
      const hadFocus = body.contains(document.activeElement);
      const again = html("button.link", { onclick: load }, "Try again");
      section.classList.toggle("failed", !work.isCancelled);
      fill(body, work.isCancelled ? html("p.soft", { role: "status" }, "Cancelled. ", again) : problem(error));
      if (hadFocus) again.focus();
      if (!work.isCancelled) onError?.(error);
    }
    section.setAttribute("aria-busy", false);
  }
  load();
  return section;
}

/** An error in a query points at its place, on lines of their own. */
export function problem(error) {
  const [message, ...place] = error.message.split("\n");
  return html(
    "div.gap",
    { role: "alert" },
    html("p", {}, message),
    place.length > 0 && html("pre.place", {}, place.join("\n")),
  );
}

/** What the run lacks, and the command that would add it. */
export function gap(run, lack) {
  const command = run.gaps[lack];
  if (!command) return null;
  const isAtWork = command.startsWith("wordkiln status");
  const remedy = isAtWork ? "The run is still at work. Reload when it has got further:" : "This would add them:";
  const inputs = command.includes(" INPUT... ") && html("small", {}, "INPUT… stands for the run’s own inputs.");
  return html("div.gap", {}, html("p", {}, `${LACKS[lack]} ${remedy}`), html("pre.command", {}, command), inputs);
}

function progressOf(work) {
  const bar = html("progress", { "aria-label": "Progress" });
  const step = html("span", {}, "Working…");
  const timer = setInterval(() => {
    if (work.isDone) clearInterval(timer);
    const seconds = Math.floor((Date.now() - work.started) / 1000);
    const isMeasured = work.progress !== null && work.progress.share < 1;
    if (isMeasured) bar.value = work.progress.share;
    else bar.removeAttribute("value");
    const name = isMeasured ? `${work.progress.step}: ${Math.floor(100 * work.progress.share)}%` : "Working…";
    step.textContent = seconds ? `${name} (${seconds} s)` : name;
  }, MILLISECONDS_BETWEEN_UPDATES);
  return html("div.working", {}, bar, step, html("button", { onclick: () => work.cancel() }, "Cancel"));
}

/** Advice on options belongs with the command, since the page has controls in their place. */
function footer(answer, question, options) {
  const withoutAdvice = (note) =>
    note.split(/(?<=\.) (?=[A-Z-])/).filter((sentence) => !/(^|\s)--[a-z]/.test(sentence));
  const notes = answer.notes.filter((note) => !note.includes("--pos")).map((note) => withoutAdvice(note).join(" "));
  const command = html("pre.command", { hidden: true }, answer.command);
  const status = html("div", { role: "status" });
  const toggle = (event) => {
    command.hidden = !command.hidden;
    event.target.setAttribute("aria-expanded", !command.hidden);
  };
  const download = (name, asked) => html("button.link", { onclick: () => save(question, asked, status) }, name);
  const isCut = answer.total > answer.rows.length && answer.total <= MOST_DOWNLOADED_ROWS;
  const allHits = { ...options, limit: undefined, sample: undefined, seed: undefined };
  const actions = [
    download("Download CSV", options),
    isCut && download(`CSV of all ${whole(answer.total)}`, allHits),
    question === "keywords" && download("CSV of all tested", { ...options, limit: undefined }),
    html("button.link", { "aria-expanded": "false", onclick: toggle }, "Command"),
  ];
  return html(
    "footer",
    {},
    notes.filter(Boolean).map((note) => html("p.notes", {}, note)),
    html("div.actions", {}, actions),
    command,
    status,
  );
}

async function save(question, options, status) {
  const work = new Work(question, options, true);
  fill(status, progressOf(work));
  try {
    // Without the byte order mark, Excel would garble accents.
    const file = URL.createObjectURL(new Blob(["\ufeff", await work.answer], { type: "text/csv" }));
    const subject = String(options.word ?? options.query ?? options.queries ?? options.by ?? options.sentence);
    const name = `${question} ${subject}`
      .match(/[\p{L}\p{N}]+/gu)
      .join("-")
      .slice(0, 60);
    html("a", { href: file, download: `${name}.csv` }).click();
    URL.revokeObjectURL(file);
    fill(status);
  } catch (error) {
    fill(status, !work.isCancelled && problem(error));
  }
}
