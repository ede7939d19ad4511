// Errors and values over time, for the window or its reference.

function inTime(traces, y) {
  const side = choices.period;
  const positions = [...data.time[side].error.x, ...(data.points[side].position ?? [])];
  const ends = positions.length ? moments(extent(positions), side) : [];
  return { traces, x: timeAxis(side, ends), y, hovermode: "x unified" };
}

function timeline(key, name, tone) {
  const line = data.time[choices.period][key];
  return curve(name, moments(line.x, choices.period), line.mean, tone);
}

const pooledInTime = () => data.time[choices.period].error.rows.some((rows) => rows > 1);
const lineName = () => (pooledInTime() ? "Mean" : "Rows");

charts.absoluteInTime = () => {
  const line = timeline("absolute", pooledInTime() ? "MAE" : "Rows", "current");
  // This chart ignores weights, so it cannot be set against lines that do not.
  const level = (name, value, tone) =>
    value === null || data.levels.weighted ? [] : [guide(name, [line.x[0], line.x.at(-1)], [value, value], tone)];
  const area = { ...line, fill: "tozeroy", fillcolor: colour("current", 0.08) };
  return inTime(
    [area, ...level("Reference MAE", data.levels.reference, "reference"), ...level("Limit", data.levels.limit, "bad")],
    {
      rangemode: "tozero",
    },
  );
};

charts.valuesInTime = () =>
  inTime([timeline("prediction", "Predicted", "current"), timeline("target", "Actual", "target")]);

charts.errorInTime = () => {
  const [points, { mean, stddev }] = [data.points[choices.period], data.time[choices.period].error];
  const line = timeline("error", lineName(), "current");
  const rows =
    data.singleRows && pooledInTime()
      ? [dots(moments(points.position, choices.period), errorsOf(points), "reference", 0.22)]
      : [];
  return inTime([...rows, line, band("± 1 sd", line.x, mean, stddev, "current")], { zeroline: true });
};

charts.relativeInTime = () =>
  inTime([timeline("relative", lineName(), "current")], { ...SHARE_AXIS, tickformat: ",.3~p" });
