// The shape of the errors, and their three groups.

charts.errorDistribution = () => distribution(data.errors.axis, data.errors.sides, "Error");

charts.normality = () => {
  const { sides } = data.errors;
  const { qq, normality } = sides.current;
  const ends = [qq.normal_score[0], qq.normal_score.at(-1)];
  const fitted = ends.map((x) => (normality.intercept ?? NaN) + normality.slope * x);
  const quantiles = (side) =>
    dots(sides[side].qq.normal_score, sides[side].qq.error, side, 0.9, {
      name: titled(side),
      showlegend: true,
      hoverinfo: "x+y",
    });
  return {
    traces: [...backToFront(sides).map(quantiles), { ...guide("Normal", ends, fitted, "ink"), meta: { fitted: true } }],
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
      (row) => GROUPS[points.group[row] + 1] === group,
    );
  return againstActual(["majority", "under", "over"].map(members));
};
