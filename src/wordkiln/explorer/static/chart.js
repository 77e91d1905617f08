// A line chart with intervals, whose points are links. The arrow keys go from point to point.

import { fill, html, rounded, svg } from "./dom.js";

const HEIGHT = 220,
  LEFT = 46,
  RIGHT = 12,
  TOP = 10,
  BOTTOM = 24;
const PIXELS_PER_LABEL = 80,
  LEAST_PIXELS_PER_DOT = 7;
// The interval of a period with little text must not flatten the whole line.
const MOST_HEADROOM = 1.5;
// No line is drawn across a gap that is this many times the usual one.
const WIDEST_STEP = 3.5;

/** Each of the `series` is a list of points, with a time, label, value, low, high, href and description. */
export function lineChart(series, hint) {
  const plot = html("div.plot", { "--height": `${HEIGHT}px`, onkeydown: moveFocus });
  const readout = html("figcaption.readout", { "aria-hidden": "true" }, hint);
  // Drawn at its real width, its text has the same size on any screen.
  new ResizeObserver(([{ contentRect }]) => {
    if (contentRect.width)
      fill(
        plot,
        drawing(series, contentRect.width, (text) => fill(readout, text ?? hint)),
      );
  }).observe(plot);
  return html("figure", {}, plot, readout);
}

function drawing(series, width, describe) {
  const points = series.flat();
  const greatest = (values) => values.reduce((one, other) => Math.max(one, other), 0);
  const highest = greatest(points.map((point) => point.high ?? point.value));
  const top = Math.min(1.1 * highest, MOST_HEADROOM * greatest(points.map((point) => point.value))) || 1;
  const first = series[0][0].time,
    span = series[0].at(-1).time - first || 1;
  const x = (point) => LEFT + 6 + ((point.time - first) / span) * (width - LEFT - RIGHT - 6);
  const y = (value) => TOP + (1 - Math.min(value, top) / top) * (HEIGHT - TOP - BOTTOM);
  const room = (width - LEFT - RIGHT) / series[0].length;
  const step = roundStep(top / 5),
    levels = Array.from({ length: Math.floor(top / step) + 1 }, (_, at) => at * step);
  const roundTimes = series[0].filter(
    (point) => point.time % roundStep((span * PIXELS_PER_LABEL) / (width - LEFT - RIGHT)) === 0,
  );
  const labelled = roundTimes.length > 1 ? roundTimes : spacedOut(series[0], x);

  const dot = (point, at) => {
    const events = { onpointerenter: () => describe(point.description), onfocus: () => describe(point.description) };
    // Alone, a series can be clicked anywhere above a period.
    const reach =
      series.length === 1 ? { y: TOP, height: HEIGHT - TOP - BOTTOM } : { y: y(point.value) - 10, height: 20 };
    return svg(
      "a",
      { href: point.href, "aria-label": point.description, tabindex: at === 0 ? 0 : -1, ...events },
      svg("rect", { x: x(point) - Math.min(room, 40) / 2, width: Math.min(room, 40), ...reach }),
      svg("circle", { cx: x(point), cy: y(point.value), r: room < LEAST_PIXELS_PER_DOT ? 1.3 : 3 }),
    );
  };
  const stretch = (own) => {
    const through = (key) => own.map((point) => `${x(point)},${y(point[key] ?? point.value)}`);
    return [
      svg("polygon", { points: [...through("high"), ...through("low").reverse()].join(" ") }),
      svg("polyline", { points: through("value").join(" ") }),
    ];
  };
  const rule = (value) => [
    svg("line", { x1: LEFT, x2: width - RIGHT, y1: y(value), y2: y(value) }),
    svg("text", { x: LEFT - 6, y: y(value) + 4, "text-anchor": "end" }, rounded(value)),
  ];
  const label = (point) => {
    const anchor = x(point) > width - 40 ? "end" : "middle";
    return svg("text", { x: x(point), y: HEIGHT - 6, "text-anchor": anchor }, point.label);
  };
  return svg(
    "svg",
    {
      viewBox: `0 0 ${width} ${HEIGHT}`,
      role: "group",
      "aria-label": "Hits per million tokens",
      onpointerleave: () => describe(),
    },
    svg("g.axes", { "aria-hidden": "true" }, levels.map(rule), labelled.map(label)),
    series.map((own, at) =>
      svg("g.series", { "--tone": `var(--series-${at + 1})` }, unbroken(own).map(stretch), own.map(dot)),
    ),
  );
}

/** The first of 1, 2 or 5 times a power of ten that is large enough. */
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= least);
}

function spacedOut(points, x) {
  const kept = [points[0]];
  for (const point of points) if (x(point) - x(kept.at(-1)) >= PIXELS_PER_LABEL) kept.push(point);
  return kept;
}

function unbroken(points) {
  const steps = points.slice(1).map((point, at) => point.time - points[at].time);
  const usual = [...steps].sort((one, other) => one - other)[Math.floor(steps.length / 2)];
  const stretches = [[points[0]]];
  steps.forEach((step, at) => {
    if (step > WIDEST_STEP * usual) stretches.push([]);
    stretches.at(-1).push(points[at + 1]);
  });
  return stretches;
}

function moveFocus(event) {
  const dots = [...event.target.parentNode.querySelectorAll("a")];
  const at = dots.indexOf(event.target);
  const next = dots[{ ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: dots.length - 1 }[event.key]];
  if (next) {
    event.preventDefault();
    [event.target.tabIndex, next.tabIndex] = [-1, 0];
    next.focus();
  }
}
