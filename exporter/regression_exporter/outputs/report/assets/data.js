// The page's data, and how its values read as text.

const data = JSON.parse(document.getElementById("data").textContent, (_, value) => {
  if (typeof value?.float64 !== "string") return value;
  const text = atob(value.float64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return Array.from(new Float64Array(bytes.buffer));
});

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const errorsOf = (points) => points.prediction.map((prediction, row) => prediction - points.target[row]);
const isoTime = (milliseconds) => new Date(Math.floor(milliseconds)).toISOString();

const numberFormat = new Intl.NumberFormat("en", {
  maximumSignificantDigits: 4,
  maximumFractionDigits: 2,
  roundingPriority: "morePrecision",
});

function formatNumber(value) {
  if (!Number.isFinite(value)) return "–";
  const readable = !value || (Math.abs(value) >= 1e-6 && Math.abs(value) < 1e15);
  return (readable ? numberFormat.format(value) : value.toExponential(3)).replace("-", "−");
}

/** A feature's values in a table of points: numbers or texts. Undefined where the table lacks it. */
function featureValues(points, name) {
  const column = points?.features.find(([own]) => own === name)?.[1];
  return column?.codes ? column.codes.map((code) => column.levels[code] ?? null) : column;
}

function extent(...columns) {
  const values = columns.flat().filter(Number.isFinite);
  return [Math.min(...values), Math.max(...values)];
}

/** Without the values so far out that they would flatten all the others. */
function inliers(column) {
  const values = column.filter(Number.isFinite).sort((a, b) => a - b);
  const tail = values.length < 8 ? 0 : Math.ceil(values.length * 0.02);
  const [low, high] = [values[tail], values.at(-1 - tail)];
  const reach = 8 * (high - low) || Infinity;
  return values.filter((value) => value >= low - reach && value <= high + reach);
}

/** The extent of those. Each column is also judged alone: a mean may be wild among means, and not among rows. */
const bulk = (...columns) => extent(inliers(columns.flatMap(inliers)));

/** Makes an element. Children that are strings stay text. */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}
