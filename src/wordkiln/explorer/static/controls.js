// The box that completes a word, and the conditions that select documents.

import { go, linkWith } from "./address.js";
import { Work } from "./asking.js";
import { fill, html, labelled, select, whole } from "./dom.js";

const MILLISECONDS_OF_A_PAUSE = 90;
const AS_TYPED = { autocomplete: "off", autocapitalize: "off", spellcheck: "false" };

/** A text box with a list of completions, which the arrow keys go through. */
export function wordBox(properties) {
  const list = html("ul", { id: `${properties.id}-list`, role: "listbox", "aria-label": "Completions", hidden: true });
  const roles = { role: "combobox", "aria-autocomplete": "list", "aria-controls": list.id, "aria-expanded": "false" };
  const input = html("input", { ...properties, ...AS_TYPED, ...roles, oninput, onkeydown, onblur: close });
  let [rows, active, timer, work] = [[], -1, null, null];

  function show(newRows, newActive = -1) {
    [rows, active] = [newRows, newActive];
    fill(list, rows.map(option));
    list.hidden = rows.length === 0;
    input.setAttribute("aria-expanded", !list.hidden);
    input.setAttribute("aria-activedescendant", list.children[active]?.id ?? "");
  }

  function option(row, at) {
    // A press would take the focus from the box, and so close the list before the click.
    const events = { onmousedown: (event) => event.preventDefault(), onclick: () => choose(row) };
    const state = { id: `${list.id}-${at}`, role: "option", "aria-selected": String(at === active) };
    return html("li", { ...state, ...events }, html("span", {}, row.query), html("small", {}, whole(row.count)));
  }

  function choose(row) {
    input.value = row.query;
    close();
    const isUnfinishedCql = row.query.endsWith('"');
    if (!isUnfinishedCql && input.form.checkValidity()) input.form.requestSubmit();
  }

  function close() {
    clearTimeout(timer);
    work?.cancel();
    show([]);
  }

  function oninput() {
    clearTimeout(timer);
    work?.cancel();
    show(rows);
    timer = setTimeout(() => {
      work = new Work("completions", { text: input.value });
      // Whatever is wrong with the text is said when it is looked up.
      work.answer.then(
        (answer) => show(answer.rows),
        () => show([]),
      );
    }, MILLISECONDS_OF_A_PAUSE);
  }

  function onkeydown(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && rows.length) {
      event.preventDefault();
      // The place before the first option is the text as it was typed.
      show(rows, ((active + 1 + step + rows.length + 1) % (rows.length + 1)) - 1);
    } else if (event.key === "Enter" && active >= 0) {
      event.preventDefault();
      choose(rows[active]);
    } else if (event.key === "Enter" || event.key === "Escape") {
      close();
    }
  }
  return html("div.word-box", {}, input, list);
}

/** A text box that offers a field's values. `offer(field)` changes the field. */
export function valueBox(properties) {
  const values = html("datalist", { id: `${properties.id}-values` });
  const input = html("input", { ...properties, ...AS_TYPED, list: values.id });
  const offer = (field) =>
    fill(
      values,
      field.values.map((value) => html("option", { value })),
    );
  return { input, offer, element: html("div", {}, input, values) };
}

export function form(name, onValues, ...controls) {
  const onsubmit = (event) => {
    event.preventDefault();
    onValues(Object.fromEntries(new FormData(event.target)));
  };
  return html("form.options", { "aria-label": name, onsubmit }, controls);
}

export function fieldChoices(fields) {
  return fields.map((field) => [field.name, field.name.replace(":", ", by ")]);
}

/** The conditions in force, each with a link that lifts it, and a form that adds one. */
export function filters(run, address) {
  const chips = ["where", "within"].flatMap((kind) =>
    address[kind].map((condition) => {
      const href = linkWith({ [kind]: address[kind].filter((other) => other !== condition) });
      return html("a.chip", { href, "aria-label": `Remove the filter ${condition}` }, condition, " ×");
    }),
  );
  if (!run.fields.length) return chips;
  const value = valueBox({ id: "filter-value", name: "value", required: true });
  const onchange = (event) => value.offer(run.fields[event.target.selectedIndex]);
  value.offer(run.fields[0]);
  const operators = [
    ["=", "is"],
    ["!=", "is not"],
    [">=", "is at least"],
    ["<=", "is at most"],
  ];
  const adding = form(
    "Filter",
    (given) => go(linkWith({ where: [...address.where, given.field + given.operator + given.value.trim()] })),
    labelled("Field", select({ name: "field", onchange }, fieldChoices(run.fields))),
    labelled("Condition", select({ name: "operator" }, operators)),
    labelled("Value, list or range", value.element),
    html("button", {}, "Add"),
  );
  return [chips, html("details", {}, html("summary", { id: "filter" }, "Filter the documents"), adding)];
}
