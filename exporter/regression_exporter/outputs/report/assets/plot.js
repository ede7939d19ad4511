// Draws each chart when it nears the screen, in the page's colours. All are SVG: browsers allow few WebGL contexts.

/** By name: (side, role) => {traces, x, y, ...layout}, or a text that says why there is nothing to draw. */
const charts = {};
/** What the page's controls are set to. */
const choices = {};
const nearScreen = new Set();
const touch = matchMedia("(pointer: coarse)").matches;

function colour(name, opacity = 1) {
  const probe = document.body.appendChild(element("i", { hidden: true, style: `color: var(--${name})` }));
  const [red, green, blue] = getComputedStyle(probe).color.match(/[\d.]+/g);
  probe.remove();
  return `rgba(${red}, ${green}, ${blue}, ${opacity})`;
}

/** Plotly reads labels as HTML, so whatever comes from the data or the config goes through this. */
function plain(text, longest = 40) {
  const characters = [...String(text)];
  const half = Math.floor(longest / 2);
  // Long names tend to differ at their ends.
  if (characters.length > longest) characters.splice(half - 1, characters.length - 2 * half + 1, "…");
  return characters.join("").replace(/[&<>%]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** The names, cut no shorter than tells them apart. */
function distinct(names, longest) {
  const cut = names.map((name) => plain(name, longest));
  return new Set(cut).size < new Set(names).size ? distinct(names, longest + 10) : cut;
}

/** Fits the axes to the bulk of the marks, with enough digits, and stands what lies beyond at their edge. */
function fitted(traces, layout) {
  const marks = traces.filter((trace) => !trace.type && !trace.yaxis && trace.mode !== "none");
  const ranges = {};
  for (const axis of ["x", "y"]) {
    const values = marks.flatMap((trace) => trace[axis]);
    // An outlier tilts a fitted line, which must not widen the axes in its turn.
    const shaping = marks.filter((trace) => !trace.meta?.fitted).map((trace) => trace[axis]);
    const [[low, high], [least, most]] = [bulk(...shaping), extent(values)];
    if (!(low < high)) continue;
    const digits = 4 + Math.max(0, Math.ceil(Math.log10(Math.max(-low, high) / (high - low))));
    const own = (layout[axis] = { hoverformat: `,.${Math.min(digits, 16)}~r`, ...layout[axis] });
    const margin = (high - low) * 0.08;
    if (least < low || most > high) own.range ??= [own.rangemode ? Math.min(0, low) : low - margin, high + margin];
    ranges[axis] = own.range;
  }
  const inset = (value, [low, high] = []) => {
    const margin = (high - low) * 0.015;
    return value < low ? low + margin : value > high ? high - margin : value;
  };
  const beyond = marks
    .filter((trace) => trace.mode !== "lines" || trace.hoverinfo !== "skip")
    .flatMap((trace) => trace.y.map((y, index) => [trace.x[index], y]))
    .map(([x, y]) => ({ x, y, atX: inset(x, ranges.x), atY: inset(y, ranges.y) }))
    .filter(({ x, y, atX, atY }) => Number.isFinite(y) && x === x && (x !== atX || y !== atY));
  const edge = {
    name: "Off the scale",
    x: beyond.map(({ atX }) => atX),
    y: beyond.map(({ atY }) => atY),
    text: beyond.map(({ x, y }) => [x, y].filter(Number.isFinite).map(formatNumber).join(", ")),
    mode: "markers",
    cliponaxis: false,
    marker: { symbol: "diamond-open", size: 9, color: colour("bad"), line: { width: 1.5 } },
    hovertemplate: "Off the scale: %{text}<extra></extra>",
  };
  return beyond.length ? [...traces, edge] : traces;
}

function axisLayout({ title, ...own } = {}) {
  return {
    title: { text: title ? plain(title) : "", standoff: 8, font: { size: 11 } },
    automargin: true,
    gridcolor: colour("rule", 0.7),
    zeroline: false,
    zerolinecolor: colour("reference"),
    ticks: "",
    ticklabelstandoff: 4,
    nticks: 7,
    hoverformat: ",.4~r",
    exponentformat: "none",
    ...own,
  };
}

function layoutOf({ x, y, ...own }) {
  const family = getComputedStyle(document.body).fontFamily;
  return {
    font: { family, size: 11, color: colour("muted") },
    paper_bgcolor: "rgba(0, 0, 0, 0)",
    plot_bgcolor: "rgba(0, 0, 0, 0)",
    margin: { t: 34, r: 14, b: 30, l: 44 },
    legend: { orientation: "h", x: 0, y: 1.02, yanchor: "bottom", traceorder: "normal" },
    hovermode: "closest",
    hoverlabel: {
      bgcolor: colour("card"),
      bordercolor: colour("majority"),
      font: { family, size: 12, color: colour("ink") },
    },
    modebar: { bgcolor: "rgba(0, 0, 0, 0)", color: colour("reference"), activecolor: colour("current") },
    xaxis: axisLayout(x),
    yaxis: axisLayout(y),
    ...own,
    // On a touch screen a drag has to scroll the page.
    dragmode: touch ? false : (own.dragmode ?? "zoom"),
  };
}

async function draw(box) {
  if (box.dataset.drawn) return;
  box.dataset.drawn = "started";
  const chart = charts[box.dataset.chart](box.dataset.side || "current", box.dataset.role);
  const { traces, buttons, listen, ...layout } = typeof chart === "string" ? { traces: [] } : chart;
  if (
    traces.some((trace) => (trace.z?.flat() ?? trace.y).some(Number.isFinite) && trace.hoverinfo !== "skip")
  ) {
    delete box.dataset.empty;
    const drawn = fitted(traces, layout);
    await Plotly.newPlot(box, drawn, { ...layoutOf(layout), selections: box.layout?.selections }, {
      responsive: true,
      displaylogo: false,
      showSendToCloud: false,
      showTips: false,
      displayModeBar: Boolean(buttons),
      modeBarButtons: buttons && [buttons],
    });
    listen?.(box);
  } else {
    Plotly.purge(box);
    box.dataset.empty = typeof chart === "string" ? chart : "Too few rows to draw.";
  }
  box.dataset.drawn &&= "done";
}

/** Those off the screen are drawn again when they come near it. */
function redraw(boxes) {
  for (const box of boxes) {
    delete box.dataset.drawn;
    if (nearScreen.has(box)) draw(box);
  }
}

const approaching = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      nearScreen[isIntersecting ? "add" : "delete"](target);
      if (isIntersecting) draw(target);
    }
  },
  { rootMargin: "300px" },
);
for (const box of all(".plot")) approaching.observe(box);
addEventListener("beforeprint", () => all(".plot").forEach(draw));
