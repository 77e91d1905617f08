// Shows the view that the address names, and keeps the reader's place in it.

import { currentAddress, go, linkTo, linkWith } from "./address.js";
import { replacingWork, TOKEN, Work } from "./asking.js";
import { filters, wordBox } from "./controls.js";
import { fill, html } from "./dom.js";
import { problem } from "./panel.js";
import { passage } from "./sentences.js";
import { home, VIEWS } from "./views.js";

const WITHOUT_PASSAGE = { sentence: null, match: null, at: null, around: null };
const main = document.querySelector("main"),
  dialog = document.querySelector("dialog");
const byId = (id) => document.getElementById(id);
// The link to the view on show, and what that view is about.
let shown = {};
// Whether the passage was opened from the view behind it, so that Back leads there.
let canGoBack = false;

function route(run) {
  const address = currentAddress(),
    link = linkWith(WITHOUT_PASSAGE);
  if (!dialog.open) canGoBack = link === shown.link;
  if (link !== shown.link) showView(run, address, link);
  if (!address.sentence) {
    dialog.close();
    fill(dialog);
    return;
  }
  const close = html("button.close", { onclick: closePassage }, "Close");
  fill(dialog, close, passage(run, address));
  if (dialog.open) close.focus();
  else dialog.showModal();
}

async function showView(run, address, link) {
  const subject = JSON.stringify([address.view, address.q]);
  const isSameSubject = subject === shown.subject,
    focused = document.activeElement.id;
  const place = history.state?.place ?? (isSameSubject ? scrollY : 0);
  shown = { link, subject };
  // While its panels load, the page must not shrink under the reader.
  main.style.minHeight = place ? `${place + innerHeight}px` : "";
  const finished = replacingWork(() => {
    const [title, content] = (Object.hasOwn(VIEWS, address.view) ? VIEWS[address.view] : home)(run, address);
    document.title = `${title} · wordkiln`;
    fill(main, content);
  });
  showHeader(run, address);
  const restore = () => (byId(focused) ?? main).focus({ preventScroll: true });
  if (!address.view) byId("query").focus();
  else restore();
  scrollTo(0, place);
  await finished;
  if (shown.link !== link) return;
  if (document.activeElement === main) restore();
  if (history.state?.isUnfolded) byId("rarer")?.setAttribute("open", "");
  main.style.minHeight = "";
}

function showHeader(run, address) {
  const word = address.view === "lines" ? address.word : address.q;
  const tab = (view, name, options) =>
    html("a", { href: linkTo(view, options), "aria-current": view === address.view && "page" }, name);
  const tabs = [
    tab("word", "Word", { q: word }),
    tab("words", "Two words", { q: word }),
    tab("parts", "Two parts", {}),
  ];
  fill(document.querySelector("nav"), tabs);
  fill(byId("filters"), filters(run, address));
  byId("query").value = ["word", "lines"].includes(address.view) ? (address.q ?? "") : "";
}

function closePassage() {
  if (canGoBack) history.back();
  else go(linkWith(WITHOUT_PASSAGE));
}

function listen(run) {
  const box = wordBox({
    id: "query",
    required: true,
    "aria-label": "Word, term or query",
    placeholder: "Word, term or query",
  });
  fill(byId("look-up"), box, html("button.primary", {}, "Look up")).addEventListener("submit", (event) => {
    event.preventDefault();
    go(linkTo("word", { q: byId("query").value.trim(), over: currentAddress().over }));
  });
  addEventListener("hashchange", () => route(run));
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target.matches("input, select")) return;
    event.preventDefault();
    byId("query").select();
  });
  // Whatever leaves a view is a click or a submission, so its place is noted then.
  for (const leaving of ["click", "submit"]) {
    addEventListener(
      leaving,
      () => history.replaceState({ place: scrollY, isUnfolded: byId("rarer")?.open }, ""),
      true,
    );
  }
  dialog.addEventListener("cancel", (event) => {
    event.preventDefault();
    closePassage();
  });
  dialog.addEventListener("click", (event) => event.target === dialog && closePassage());
}

try {
  const run = await new Work("overview", {}).answer;
  history.scrollRestoration = "manual";
  fill(byId("home"), "wordkiln ", html("span.soft", {}, run.name));
  listen(run);
  route(run);
} catch (error) {
  fill(main, problem(error));
}
// For locked.js. Unlike a cookie, it is not sent to the machine's other ports.
localStorage.setItem("token", TOKEN);
