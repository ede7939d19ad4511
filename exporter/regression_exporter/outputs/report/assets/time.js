// Errors and values over time, for the window and beside it for its reference.

/** A chart of one side's traces, on a scale that fits those of both sides. */
const inTime =
  (tracesOf, y = {}) =>
  (side) => {
    const positions = [...data.time[side].error.x, ...(data.points[side].position ?? [])];
    const ends = positions.length ? moments(extent(positions), side) : [];
    const bulks = backToFront(data.time).map((one) => bulk(...tracesOf(one).map((trace) => trace.y)));
    const [low, high] = extent(...bulks, y.rangemode ? [0] : []);
    const margin = (high - low) * 0.06;
    const range = low < high && { range: [y.rangemode ? low : low - margin, high + margin] };
    return { traces: tracesOf(side), x: timeAxis(side, ends), y: { ...y, ...range }, hovermode: "x unified" };
  };

function timeline(side, key, name, tone = side) {
  const line = data.time[side][key];
  return curve(name, moments(line.x, side), line.mean, tone);
}

const pooledInTime = (side) => data.time[side].error.rows.some((rows) => rows > 1);
const lineName = (side, pooled = "Mean") => (pooledInTime(side) ? pooled : "Rows");

charts.absoluteInTime = inTime(
  (side) => {
    const line = timeline(side, "absolute", lineName(side, "MAE"));
    // This chart ignores weights, so it cannot be set against lines that do not.
    const level = (name, value, tone) =>
      value === null || data.levels.weighted ? [] : [guide(name, [line.x[0], line.x.at(-1)], [value, value], tone)];
    const area = { ...line, fill: "tozeroy", fillcolor: colour(side, 0.08) };
    return [area, ...level("Reference MAE", data.levels.reference, "reference"), ...level("Limit", data.levels.limit, "bad")];
  },
  { rangemode: "tozero" },
);

charts.valuesInTime = inTime((side) => [
  timeline(side, "prediction", "Predicted"),
  timeline(side, "target", "Actual", "target"),
]);

charts.errorInTime = inTime(
  (side) => {
    const [points, { mean, stddev }] = [data.points[side], data.time[side].error];
    const line = timeline(side, "error", lineName(side));
    const rows =
      data.singleRows && pooledInTime(side) ? [dots(moments(points.position, side), errorsOf(points), "reference", 0.22)] : [];
    return [...rows, line, band("± 1 sd", line.x, mean, stddev, side)];
  },
  { zeroline: true },
);

charts.relativeInTime = inTime((side) => [timeline(side, "relative", lineName(side))], {
  ...SHARE_AXIS,
  tickformat: ",.3~p",
});
