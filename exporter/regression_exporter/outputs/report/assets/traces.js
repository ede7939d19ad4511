// The marks and axes that several charts share.

const GROUPS = ["under", "majority", "over"];
const titled = (word) => word[0].toUpperCase() + word.slice(1);
/** The reference first, so that the window is drawn over it. */
const backToFront = (sides) => ["reference", "current"].filter((side) => sides[side]);
const TICK_LENGTH = 20;
const SHARE_AXIS = { tickformat: "~%", hoverformat: ".1%", rangemode: "tozero" };

function curve(name, x, y, tone, own = {}) {
  const mode = y.filter(Number.isFinite).length < 30 ? "lines+markers" : "lines";
  return { name, x, y, mode, line: { color: colour(tone), width: 1.8 }, marker: { size: 5 }, ...own };
}

function dots(x, y, tone, opacity, own = {}) {
  const marker = { color: colour(tone, opacity), size: 3.5 };
  return { x, y, mode: "markers", marker, showlegend: false, hoverinfo: "skip", ...own };
}

/** A dashed line for the eye to compare with. */
function guide(name, x, y, tone) {
  const line = { color: colour(tone), width: 1.2, dash: "4px,3px" };
  return {
    name,
    x,
    y,
    mode: "lines",
    line,
    hoverinfo: "skip",
    showlegend: Boolean(name) && y.every(Number.isFinite),
  };
}

/** One standard deviation on each side of the mean. */
function band(name, x, mean, stddev, tone) {
  const known = [...x.keys()].filter((index) => Number.isFinite(mean[index] + (stddev[index] ?? NaN)));
  const edge = (sign) => known.map((index) => mean[index] + sign * stddev[index]);
  const along = known.map((index) => x[index]);
  return {
    name,
    x: [...along, ...along.toReversed()],
    y: [...edge(1), ...edge(-1).reverse()],
    mode: "none",
    fill: "toself",
    fillcolor: colour(tone, 0.16),
    hoverinfo: "skip",
    showlegend: known.length > 1,
  };
}

/** The axis may have cut them short. */
const wholeNames = ({ names }) => names?.some((name) => name.length > TICK_LENGTH) && { hovertext: names.map((name) => plain(name, 200)) };

function bars(name, axis, y, tone, opacity = 0.9) {
  return { type: "bar", name, x: axis.positions, y, marker: { color: colour(tone, opacity) }, ...wholeNames(axis) };
}

/** Categories stand at numbered positions, so that Plotly never takes one for a number or a date. */
function binAxis({ names, positions }, title) {
  return {
    title,
    showgrid: false,
    ...(names && { tickvals: positions, ticktext: distinct(names, TICK_LENGTH), ticklabeloverflow: "allow", autotickangles: [0, -35, -90] }),
  };
}

/** Over numbers, this reads better than bars that hide each other. It runs out to the outer bins' edges. */
function outline(name, { positions, width }, shares) {
  const x = [positions[0] - width / 2, ...positions, positions.at(-1) + width / 2];
  const line = { shape: "hvh", width: 1.5, color: colour("muted") };
  return { name, x, y: [shares[0], ...shares, shares.at(-1)], mode: "lines", line };
}

function distribution(axis, { current, reference }, title) {
  const traces = [bars("Current", axis, current.shares, "current", axis.names ? 0.85 : 0.65)];
  if (reference && axis.names) traces.unshift(bars("Reference", axis, reference.shares, "reference", 0.85));
  else if (reference) traces.unshift(outline("Reference", axis, reference.shares));
  return {
    traces,
    x: binAxis(axis, title),
    y: SHARE_AXIS,
    bargap: axis.names ? 0.3 : 0.06,
    hovermode: "x unified",
  };
}

/** Plotly would read a number as a local time, and reads text as it stands. */
const plotTime = (at) => isoTime(at).slice(0, -1);
const moments = (positions, side) => (data.timed[side] ? positions.map(plotTime) : positions);

/** From the first of the moments to the last, so that charts with and without dots line up. */
function timeAxis(side, along) {
  const kind = data.timed[side] ? { type: "date", hoverformat: "%Y-%m-%d %H:%M" } : { title: "Row" };
  const [first, last] = [along[0], along.at(-1)];
  return { ...kind, showgrid: false, nticks: 6, ...(first < last && { range: [first, last] }) };
}

/** Predicted against actual, with the same range on both axes and on both sides. */
function againstActual(traces, own = {}) {
  const [low, high] = bulk(
    ...Object.values(data.points).flatMap((points) => [points.target, points.prediction]),
  );
  const margin = (high - low) * 0.04 || 1;
  const range = [low - margin, high + margin];
  return {
    traces: [...traces, guide("", range, range, "reference")],
    x: { title: "Actual", range: [...range] },
    y: { title: "Predicted", range: [...range] },
    ...own,
  };
}

/** The points that `keep` picks by number, or all. */
function cloud(points, marker, own = {}, keep = () => true) {
  const pick = (values) => values.filter((_, row) => keep(row));
  const errors = errorsOf(points);
  const text = errors.map(
    (error, row) => `${points.id ? `<b>${plain(points.id[row])}</b><br>` : ""}Error ${formatNumber(error)}`,
  );
  return {
    x: pick(points.target),
    y: pick(points.prediction),
    text: pick(text),
    mode: "markers",
    marker: { size: points.size > 600 ? 4.5 : 6, line: { width: 0 }, ...marker },
    hovertemplate: "%{text}<br>Predicted %{y}<br>Actual %{x}<extra></extra>",
    ...own,
  };
}

function colourBar(title) {
  return {
    title: { text: plain(title, 24), side: "right", font: { size: 11 } },
    thickness: 8,
    outlinewidth: 0,
    len: 0.9,
    xpad: 6,
    nticks: 6,
    exponentformat: "none",
  };
}

const scaleOf = (...colours) => colours.map((own, index) => [index / (colours.length - 1), own]);
