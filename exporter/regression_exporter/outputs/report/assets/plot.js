// Draws each chart when it nears the screen, in the page's colours. All are SVG: browsers allow few WebGL contexts.

/** By name: (side, role) => {traces, x, y, ...layout}, or a text that says why there is nothing to draw. */
const charts = {};
/** What the page's controls are set to. */
const choices = { period: "current" };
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
  const short = characters.length > longest ? `${characters.slice(0, longest - 1).join("")}…` : String(text);
  return short.replace(/[&<>%]/g, (character) => `&#${character.charCodeAt(0)};`);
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
    exponentformat: "SI",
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
    await Plotly.newPlot(box, traces, layoutOf(layout), {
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
