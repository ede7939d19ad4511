// Lists of single rows, on the page and as CSV.

const MOST_LISTED_CELLS = 15000;

function columnsOf(points) {
  return [
    ...(points.id ? [{ name: data.id || "id", values: points.id }] : []),
    points.time
      ? {
          name: "time",
          values: points.time.map(isoTime),
          show: (time) => time.slice(0, 19).replace("T", " "),
        }
      : { name: "row", values: points.position, show: String },
    { name: "error", values: errorsOf(points), signed: true },
    { name: data.names.prediction, values: points.prediction },
    { name: data.names.target, values: points.target },
    ...points.features.map(([name]) => ({ name, values: featureValues(points, name) })),
  ];
}

function csvField(value) {
  if (typeof value !== "string") return Number.isFinite(value) ? String(value) : "";
  // A spreadsheet would run text that starts like a formula; an apostrophe keeps it text.
  const inert = /^(\s*[=+\-@＝＋－＠]|[\t\r\n])/.test(value) ? `'${value}` : value;
  return `"${inert.replaceAll('"', '""')}"`;
}

function downloadCsv(columns, rows, name) {
  const lines = [
    columns.map(({ name }) => name),
    ...rows.map((row) => columns.map(({ values }) => values[row])),
  ];
  // Without the byte order mark, Excel does not read UTF-8.
  const text = `\ufeff${lines.map((line) => `${line.map(csvField).join(",")}\r\n`).join("")}`;
  const href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  element("a", { href, download: `${data.names.model}-${name}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

function rowCell({ values, show, signed }, row) {
  const value = values[row];
  if (typeof value !== "number") return element("td", { className: "text" }, show?.(value) ?? value ?? "–");
  const cell = element("td", {}, (show ?? formatNumber)(value));
  cell.dataset.value = value;
  if (signed && value) cell.className = value < 0 ? "under" : "over";
  return cell;
}

/** Fills a card with these rows of a table of points. */
function listRows(card, points, rows) {
  const columns = columnsOf(points);
  const listed = rows.slice(0, Math.floor(MOST_LISTED_CELLS / columns.length));
  const heading = ({ name, values }) =>
    element("th", { className: typeof values[0] === "number" ? "" : "text" }, name);
  const table = element(
    "table",
    {},
    element("thead", {}, element("tr", {}, ...columns.map(heading))),
    element(
      "tbody",
      {},
      ...listed.map((row) => element("tr", {}, ...columns.map((own) => rowCell(own, row)))),
    ),
  );
  makeSortable(table);
  const rest = element(
    "p",
    { className: "notice" },
    `The first ${listed.length} are shown. The file has them all.`,
  );
  card
    .querySelector(".scroll")
    .replaceChildren(...(rows.length ? [table] : []), listed.length < rows.length ? rest : "");
  Object.assign(card.querySelector("header button"), {
    hidden: !rows.length,
    onclick: () => downloadCsv(columns, rows, card.dataset.file ?? card.id),
  });
}

function listSelection(side, rows) {
  const [card, points] = [document.getElementById("selection"), data.points[side]];
  const errors = errorsOf(points);
  const subject = `${side === "reference" ? "reference " : ""}row${rows.length === 1 ? "" : "s"}`;
  const [drawn, read] = [points.size, data.scoredRows[side]].map((count) => count.toLocaleString("en"));
  const whole = points.size >= data.scoredRows[side];
  const among = whole ? "" : `, among the ${drawn} of ${read} that are drawn`;
  card.querySelector("h3").textContent = `${rows.length || "No"} ${subject} selected${among}`;
  card.dataset.file = whole && points.features.length === data.order.length ? "selection" : "selection-partial";
  listRows(
    card,
    points,
    rows.toSorted((a, b) => Math.abs(errors[b]) - Math.abs(errors[a])),
  );
}

if (data.worst) listRows(document.getElementById("worst"), data.worst, [...data.worst.target.keys()]);

// For a keyboard or a finger, which cannot drag a box.
document.getElementById("bounds")?.addEventListener("input", ({ currentTarget }) => {
  const { target, prediction } = data.points.current;
  const [low, high, lowest, highest] = all("input", currentTarget).map((input) => input.valueAsNumber);
  const inside = (row) => !(target[row] < low || target[row] > high || prediction[row] < lowest || prediction[row] > highest);
  listSelection("current", [...target.keys()].filter(inside));
});
