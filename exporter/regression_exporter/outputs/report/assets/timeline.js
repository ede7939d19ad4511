// The model's history: one number beside its usual range, with traffic below and marks where things began.

const DAY = 86400000;

charts.timeline = () => {
  const { ends, rows, courses } = data.timeline;
  const course = courses[choices.course];
  const first = Number(choices.days) ? ends.at(-1) - choices.days * DAY : -Infinity;
  const inView = (values) => values.filter((_, index) => ends[index] >= first);
  const [x, low, high] = [inView(ends).map(plotTime), inView(course.low), inView(course.high)];
  const edges = [x[0], x.at(-1)];
  const level = (name, value, tone) => (value === null ? [] : [guide(name, edges, [value, value], tone)]);
  const middle = low.map((value, index) => (value + high[index]) / 2);
  const reach = low.map((value, index) => (high[index] - value) / 2);
  const traffic = { ...curve("Rows an hour", x, inView(rows), "reference"), mode: "lines", yaxis: "y2", fill: "tozeroy" };
  const marks = data.marks.filter(({ at }) => at >= first);
  const tone = ({ state }) => colour(state ?? "muted");
  return {
    traces: [
      band("Usual range", x, middle, reach, "good"),
      curve(plain(titled(course.of)), x, inView(course.values), "current"),
      ...(course.name !== data.levels.of ? [] : [...level("Reference", data.levels.reference, "reference"), ...level("Limit", data.levels.limit, "bad")]),
      { ...traffic, line: { ...traffic.line, width: 1 }, fillcolor: colour("reference", 0.2) },
    ],
    x: { type: "date", hoverformat: "%Y-%m-%d %H:%M", showgrid: false, range: edges, anchor: "y2" },
    y: { domain: [0.22, 1], ...(course.is_share ? SHARE_AXIS : course.of === "MAE" && { rangemode: "tozero" }) },
    yaxis2: axisLayout({ domain: [0, 0.15], rangemode: "tozero", nticks: 2 }),
    shapes: marks.map((mark) => ({
      type: "line",
      x0: plotTime(mark.at),
      x1: plotTime(mark.at),
      y0: 0,
      y1: 1,
      yref: "paper",
      line: { color: tone(mark), width: 1, dash: mark.state ? "solid" : "dot" },
    })),
    // Each on a line of its own, since what begins together stands at one place.
    annotations: marks.slice(0, 6).map((mark, index) => ({
      x: plotTime(mark.at),
      y: 1,
      yref: "paper",
      yshift: -15 * index,
      xanchor: mark.at > (inView(ends)[0] + ends.at(-1)) / 2 ? "right" : "left",
      yanchor: "top",
      text: plain(mark.text),
      showarrow: false,
      bgcolor: colour("card", 0.75),
      font: { color: tone(mark) },
    })),
    hovermode: "x unified",
    listen(box) {
      if (!data.timeLink) return;
      box.on("plotly_click", ({ points }) => {
        const end = inView(ends)[points[0].pointIndex] + (course.needs_labels ? data.labelDelay : 0);
        location.href = `${data.timeLink}&at=${end}`;
      });
    },
  };
};
