// All that a view shows is in its address, as in #word?q=tax&over=year, so Back and bookmarks work.

const REPEATED = ["where", "within", "group"];

export function currentAddress() {
  const [, view, query] = location.hash.match(/^#?([^?]*)\??(.*)$/s);
  const given = new URLSearchParams(query);
  const repeated = REPEATED.map((name) => [name, given.getAll(name)]);
  return { ...Object.fromEntries(given), ...Object.fromEntries(repeated), view };
}

/** The address of another view, of the same documents. */
export function linkTo(view, options = {}) {
  const given = new URLSearchParams();
  for (const [name, values] of Object.entries({ where: currentAddress().where, ...options })) {
    for (const value of [values].flat()) if (value != null && value !== "") given.append(name, value);
  }
  return `#${view}${given.size ? "?" : ""}${given}`;
}

/** The address of this view, with some of its options changed. */
export function linkWith(changes) {
  const { view, ...options } = currentAddress();
  return linkTo(view, { ...options, ...changes });
}

export function go(link) {
  location.hash = link;
}

/** The condition that a field has a value. Quotes keep a value such as "<none>" from being misread. */
export function having(field, value, operator = "=") {
  return field + operator + (/^[<>="'\s]|\s$/.test(value) ? `"${value}"` : value);
}
