// The shape of the errors, and their three groups.

charts.errorDistribution = () => distribution(data.errors.axis, data.errors.sides, "Error");

charts.normality = () => {
  const { sides } = data.errors;
  const { qq, normality } = sides.current;
  const ends = [qq.x[0], qq.x.at(-1)];
  const fitted = ends.map((x) => (normality.intercept ?? NaN) + normality.slope * x);
  const quantiles = (side) =>
    dots(sides[side].qq.x, sides[side].qq.mean, side, 0.9, {
      name: titled(side),
      showlegend: true,
      hoverinfo: "x+y",
    });
  return {
    traces: [...backToFront(sides).map(quantiles), guide("Normal", ends, fitted, "ink")],
    x: { title: "Normal quantile" },
    y: { title: "Error" },
  };
};

charts.groupScatter = (side) => {
  const points = data.points[side];
  const members = (group) =>
    cloud(
      points,
      { color: colour(group, 0.8) },
      { name: titled(group) },
      (row) => GROUPS[points.group[row]] === group,
    );
  return againstActual(["majority", "under", "over"].map(members));
};
