// Asks the server, which replies with lines of JSON: any progress, and then an answer or an error.

export const TOKEN = new URLSearchParams(location.search).get("token");
const MOST_KEPT = 80;
// By request, the work that is in hand or done, so that Back need not wait.
const kept = new Map();
let wanted = new Set();

export class Work {
  started = Date.now();
  progress = null;
  isDone = false;
  #control = new AbortController();

  constructor(question, options, asCsv = false) {
    const body = JSON.stringify({ question, options, as_csv: asCsv });
    this.answer = this.#ask(body).finally(() => (this.isDone = true));
  }

  /** The server ends the work when its request is dropped. */
  cancel() {
    this.#control.abort();
  }

  get isCancelled() {
    return this.#control.signal.aborted;
  }

  async #ask(body) {
    try {
      const response = await fetch(`ask?token=${TOKEN}`, { method: "POST", body, signal: this.#control.signal });
      if (!response.ok) throw new Error(await response.text());
      let last = { error: "The explorer stopped before it had answered." };
      for await (const line of linesOf(response)) {
        const message = JSON.parse(line);
        if (message.progress) this.progress = message.progress;
        else last = message;
      }
      if (last.error) throw new Error(last.error);
      return last.answer;
    } catch (error) {
      if (error instanceof TypeError)
        throw new Error("The explorer does not answer. Is `wordkiln explore` still running?");
      throw error;
    }
  }
}

async function* linesOf(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    const lines = piece.value.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop();
    yield* lines;
  }
}

/** The work for a part of the view, which may have been begun or finished for an earlier one. */
export function workFor(question, options) {
  const key = JSON.stringify([question, options]);
  if (!kept.has(key) || kept.get(key).isCancelled) {
    const work = new Work(question, options);
    work.answer.catch(() => kept.get(key) === work && kept.delete(key));
    kept.set(key, work);
    if (kept.size > MOST_KEPT) kept.delete(kept.keys().next().value);
  }
  wanted.add(kept.get(key));
  return kept.get(key);
}

/** Builds a view, and cancels the work that only the last one wanted. Resolves when the rest has ended. */
export function replacingWork(build) {
  const earlier = wanted;
  wanted = new Set();
  build();
  for (const work of earlier) if (!wanted.has(work) && !work.isDone) work.cancel();
  return Promise.allSettled([...wanted].map((work) => work.answer));
}
