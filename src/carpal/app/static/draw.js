// Answers as elements. Text only ever goes in as text nodes, so a level called "<b>" stays text.

const SVG = new Set(["svg", "line", "polyline", "polygon", "circle", "text"]);
const MOST_REASONS = 12;

export function element(tag, attributes = {}, ...children) {
  const made = SVG.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    // The page's security policy forbids the style attribute, and allows the property.
    if (name === "style") made.style.cssText = value;
    else made.setAttribute(name, value);
  }
  made.append(...children.flat().filter(child => child !== null));
  return made;
}

// No model is certain, so rounding must not say that it is.
const percent = share => (share < 0.005 ? "<1%" : share >= 0.995 ? ">99%" : `${Math.round(100 * share)}%`);
const signed = share => `${share < 0 ? "−" : "+"}${Math.abs(100 * share).toFixed(1)}`;
const sum = numbers => numbers.reduce((total, number) => total + number, 0);

function barRow(label, kind, start, width, text) {
  const bar = element("div", { class: `bar ${kind}`, style: `margin-left: ${100 * start}%; width: ${100 * width}%` });
  return element("tr", {}, element("th", { scope: "row" }, label),
    element("td", { "aria-hidden": true }, element("div", { class: "track" }, bar)), element("td", {}, text));
}

export function drawProbabilities({ probabilities, grade, plausible_grades: plausible, management }, reply) {
  const { outcome, levels, confidence } = reply;
  const named = grade ?? levels.at(-1);
  const verdict = grade === null
    ? [percent(probabilities[named]), element("small", {}, ` probability of ${named === "yes" ? outcome : `“${named}”`}`)]
    : [grade, element("small", {}, ` is the likeliest grade, at ${percent(probabilities[grade])}`)];
  const rows = levels.map(level => {
    const likely = plausible ? plausible.includes(level) : level === named;
    return barRow(level, likely ? "" : "unlikely", 0, probabilities[level], percent(probabilities[level]));
  });
  const line = (label, id, text) => element("p", {}, label, element("b", { id }, text));
  return [
    element("p", { class: "verdict" }, verdict),
    plausible && line(`Plausible grades (${confidence}% set): `, "plausible", plausible.join(", ")),
    element("table", { class: "bars levels", "aria-label": "Probabilities" }, element("tbody", {}, rows)),
    plausible && element("p", { class: "hint" },
      `The set is built to hold the true grade in ${confidence}% of the cases of each grade. The bars are this case’s own chances.`),
    management && line(`Usual management of a ${grade} hand: `, "management", management),
  ];
}

export function drawReasons({ level, base, inputs }) {
  const ranked = inputs.toSorted((a, b) => Math.abs(b.shap) - Math.abs(a.shap));
  const rest = ranked.length > MOST_REASONS ? ranked.splice(MOST_REASONS - 1) : [];
  if (rest.length) ranked.push({ label: `${rest.length} other findings`, value: "", shap: sum(rest.map(one => one.shap)) });
  const values = ranked.map(one => one.shap);
  const lowest = Math.min(0, ...values);
  const span = Math.max(0, ...values) - lowest || 1;
  const rows = ranked.map(({ label, value, shap }) => barRow(
    [`${label} `, element("b", {}, value)], shap < 0 ? "against" : "",
    (Math.min(shap, 0) - lowest) / span, Math.abs(shap) / span, signed(shap)));
  const error = Math.max(...inputs.map(one => one.error));
  return [
    element("h3", {}, `What moved the probability of “${level}”`),
    element("table", { class: "bars signed", style: `--zero: ${-100 * lowest / span}%` }, element("tbody", {}, rows)),
    element("p", { class: "hint" },
      `Percentage points (SHAP values), from ${percent(base)} for the model’s typical patients to `,
      `${percent(base + sum(values))} for this one. They show what the model used, not what caused the condition.`,
      error > 0 ? ` Estimated, with standard errors of up to ${(100 * error).toFixed(1)} points.` : ""),
  ];
}

function ticksFor(low, high) {
  const rough = (high - low || Math.abs(high) || 1) / 4;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find(size => size * power >= rough);
  const first = Math.floor(low / step);
  const count = Math.max(Math.ceil(high / step) - first, 1) + 1;
  return Array.from({ length: count }, (_, index) => Number(((first + index) * step).toPrecision(10)));
}

export function drawForecast({ title, coverage, visits }, visitUnit) {
  const measured = visits.filter(one => one.measured !== null);
  const ahead = visits.filter(one => one.forecast !== null);
  if (!measured.length) return null;
  const ticks = ticksFor(...[Math.min, Math.max].map(
    pick => pick(...measured.map(one => one.measured), ...ahead.flatMap(one => [one.low, one.high]))));
  const [left, right, top, bottom] = [44, 430, 10, 140];
  const x = one => left + 8 + (right - left - 16) * (one.visit - visits[0].visit) / (visits.at(-1).visit - visits[0].visit);
  const y = value => bottom - (bottom - top) * (value - ticks[0]) / (ticks.at(-1) - ticks[0]);
  const along = (points, key) => points.map(one => `${x(one)},${y(one[key] ?? one.measured)}`).join(" ");
  const fromLast = [measured.at(-1), ...ahead];
  const dots = (points, key, kind) => points.map(one => element("circle", { class: kind, cx: x(one), cy: y(one[key]), r: 4 }));
  const curve = element("svg", { viewBox: "0 0 440 178", role: "img", "aria-label": `${title}: measured, then forecast` },
    ticks.flatMap(tick => [
      element("line", { class: "grid", x1: left, x2: right, y1: y(tick), y2: y(tick) }),
      element("text", { x: left - 6, y: y(tick) + 4, "text-anchor": "end" }, String(tick))]),
    visits.map(one => element("text", { x: x(one), y: bottom + 18, "text-anchor": "middle" }, String(one.visit))),
    element("text", { x: (left + right) / 2, y: bottom + 34, "text-anchor": "middle" }, visitUnit || "visit"),
    element("polygon", { class: "band", points: `${along(fromLast, "high")} ${along(fromLast.toReversed(), "low")}` }),
    element("polyline", { class: "expected", points: along(fromLast, "forecast") }),
    element("polyline", { class: "measured", points: along(measured, "measured") }),
    dots(measured, "measured", "measured"), dots(ahead, "forecast", "expected"));
  const digits = Math.min(6, Math.max(1, 1 - Math.floor(Math.log10(ticks[1] - ticks[0]))));
  const row = (tag, cells) => element("tr", {}, cells.map(cell => element(tag, {}, cell)));
  const table = element("table", {},
    element("thead", {}, row("th", [visitUnit ? `Visit (${visitUnit})` : "Visit", "Forecast", `${percent(coverage)} interval`])),
    element("tbody", {}, ahead.map(one => row("td",
      [String(one.visit), one.forecast.toFixed(digits), `${one.low.toFixed(digits)} to ${one.high.toFixed(digits)}`]))));
  return element("figure", {}, element("h3", {}, title), curve, ahead.length ? table : null);
}
