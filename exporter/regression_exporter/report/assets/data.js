// The page's data, and how its values read as text.

const data = JSON.parse(document.getElementById("data").textContent, (_, value) => {
  if (typeof value?.float64 !== "string") return value;
  const bytes = Uint8Array.from(atob(value.float64), (character) => character.charCodeAt(0));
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
  return Number.isFinite(value) ? numberFormat.format(value).replace("-", "−") : "–";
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

/** Makes an element. Children that are strings stay text. */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}
