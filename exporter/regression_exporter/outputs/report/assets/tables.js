// Sorting and filtering, for any table.

const collator = new Intl.Collator("en", { numeric: true });

function sortBy(table, heading) {
  const keyOf = (row) => {
    const cell = row.cells[heading.cellIndex];
    return "value" in cell.dataset ? Number(cell.dataset.value) : cell.textContent.trim();
  };
  const keyed = [...table.tBodies[0].rows].map((row) => [keyOf(row), row]);
  const numeric = keyed.some(([key]) => typeof key === "number");
  const descending = heading.ariaSort ? heading.ariaSort === "ascending" : numeric;
  // Whatever the direction: numbers, then texts, then undefined values.
  const kind = (key) => (typeof key === "string" ? 1 : Number.isNaN(key) ? 2 : 0);
  const compare = (a, b) => (typeof a === "string" ? collator.compare(a, b) : a - b || 0);
  keyed.sort(([a], [b]) => kind(a) - kind(b) || (descending ? compare(b, a) : compare(a, b)));
  table.tBodies[0].append(...keyed.map(([, row]) => row));
  for (const other of all("[aria-sort]", table)) other.ariaSort = null;
  heading.ariaSort = descending ? "descending" : "ascending";
}

function makeSortable(table) {
  for (const heading of table.tHead.lastElementChild.cells) {
    heading.append(
      element("button", { type: "button", onclick: () => sortBy(table, heading) }, ...heading.childNodes),
    );
  }
}

all("table.sortable").forEach(makeSortable);

for (const box of all(".table input[type=search]")) {
  box.addEventListener("input", () => {
    for (const row of all("tbody tr", box.closest(".table"))) {
      row.hidden = !row.cells[0].textContent.toLowerCase().includes(box.value.toLowerCase());
    }
  });
}
