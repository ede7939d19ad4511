// The target and the prediction, beside their reference.

charts.outputDistribution = (_, role) =>
  distribution(data.outputs[role].axis, data.outputs[role].sides, data.names[role]);

charts.outputInTime = (_, role) => {
  const { time, referenceBand, sides } = data.outputs[role];
  const [{ points }, [mean, stddev]] = [sides.current, referenceBand];
  const pooled = time.rows.some((rows) => rows > 1);
  const line = curve(pooled ? "Mean" : "Rows", moments(time.x, "current"), time.mean, "current");
  const ends = time.x.length ? moments(extent(time.x, points?.position ?? []), "current") : [];
  const reference =
    mean === null
      ? []
      : [
          guide("Reference mean", ends, [mean, mean], "muted"),
          band("± 1 sd", ends, [mean, mean], [stddev, stddev], "reference"),
        ];
  const rows =
    points && pooled ? [dots(moments(points.position, "current"), points[role], "current", 0.22)] : [];
  return { traces: [...reference, ...rows, line], x: timeAxis("current", ends), hovermode: "x unified" };
};

charts.outputByFeature = (_, role) => {
  const [{ name, axis, sides }, output] = [chosenFeature(), data.outputs[role]];
  const chart = { ...alongFeature((side) => side[role].mean), y: { title: data.names[role] } };
  if (axis.names) return chart;
  const context = (side) => {
    const { points } = output.sides[side];
    const values = featureValues(points, name);
    return values
      ? dots(values, points[role], side, 0.25)
      : {
          ...band("", axis.positions, sides[side][role].mean, sides[side][role].stddev, side),
          showlegend: false,
        };
  };
  return { ...chart, traces: [...backToFront(sides).map(context), ...chart.traces] };
};
