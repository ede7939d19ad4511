// The chosen feature, and the error over a pair of features.

const LEVEL_COLOURS = ["#5b68df", "#e8833a", "#18a999", "#d65a9c", "#b3a125", "#3fa2dc", "#9a6bd0"];
const chosenFeature = () => data.features.find(({ name }) => name === choices.feature);

/** A value per bin, for each side: a line along numbers, bars over categories. */
function alongFeature(valuesOf) {
  const { name, axis, sides } = chosenFeature();
  const mark = (side) =>
    axis.names
      ? bars(titled(side), axis, valuesOf(sides[side]), side, 0.85)
      : curve(titled(side), axis.positions, valuesOf(sides[side]), side);
  return {
    traces: backToFront(sides).map(mark),
    x: binAxis(axis, name),
    bargap: 0.3,
    hovermode: "x unified",
    showlegend: Boolean(sides.reference),
  };
}

charts.featureDistribution = () => {
  const { name, axis, sides } = chosenFeature();
  return distribution(axis, sides, name);
};

charts.featureError = () => ({ ...alongFeature(({ mae }) => mae), y: { rangemode: "tozero" } });

charts.featureGroups = (side) => {
  const { name, axis, sides } = chosenFeature();
  const [, top] = extent(...Object.values(sides).flatMap(({ groups }) => Object.values(groups)));
  return {
    traces: GROUPS.map((group) => bars(titled(group), axis, sides[side].groups[group], group)),
    x: binAxis(axis, name),
    y: { ...SHARE_AXIS, title: "Share of the group", range: [0, top * 1.05] },
    hovermode: "x unified",
  };
};

charts.featureScatter = (side) => {
  const [{ name, axis }, points] = [chosenFeature(), data.points[side]];
  const values = featureValues(points, name);
  if (!values)
    return "To keep the file small, points carry only the first features of the list. Name this one under plot_features to move it up.";
  const everywhere = Object.values(data.points).flatMap((own) => featureValues(own, name));
  const rest = (label, keep) => cloud(points, { color: colour("majority", 0.7) }, { name: label }, keep);
  if (!axis.names) {
    const known = (row) => Number.isFinite(values[row]);
    const [cmin, cmax] = extent(axis.positions);
    const colorscale = scaleOf("#f2c14e", "#2fb0a0", "#4f5bd5", "#8e3bb0");
    const marker = {
      color: values.filter(Number.isFinite),
      colorscale,
      cmin,
      cmax,
      colorbar: colourBar(name),
      opacity: 0.8,
    };
    return againstActual([
      rest("Missing", (row) => !known(row)),
      cloud(points, marker, { showlegend: false }, known),
    ]);
  }
  const byLevel = [
    ...Map.groupBy(
      everywhere.filter((level) => level !== null),
      String,
    ),
  ];
  const levels = byLevel
    .sort(([, a], [, b]) => b.length - a.length)
    .slice(0, LEVEL_COLOURS.length)
    .map(([level]) => level);
  const names = distinct(levels.map((level) => level || "(empty)"), TICK_LENGTH);
  const holders = (level, index) =>
    cloud(
      points,
      { color: LEVEL_COLOURS[index], opacity: 0.75 },
      { name: names[index] },
      (row) => values[row] === level,
    );
  const missing = cloud(points, { color: colour("ink", 0.6) }, { name: "(missing)" }, (row) => data.singleRows && values[row] === null);
  const others = rest("Other", (row) => !levels.includes(values[row]) && !(data.singleRows && values[row] === null));
  return againstActual([others, missing, ...levels.map(holders)]);
};

charts.errorPlane = () => {
  const { features, axes, grids } = data.planes;
  const [x, y] = [choices.across, choices.up].map((name) => features.indexOf(name));
  if (x === y) return "Choose two different features.";
  const stored = grids[`${Math.min(x, y)},${Math.max(x, y)}`];
  const z = y < x ? stored : axes[y].positions.map((_, row) => stored.map((line) => line[row]));
  const heatmap = {
    type: "heatmap",
    x: axes[x].positions,
    y: axes[y].positions,
    z,
    zmin: extent(z.flat())[0],
    zmax: bulk(z.flat())[1],
    xgap: 2,
    ygap: 2,
    colorscale: scaleOf(colour("wash"), colour("over"), colour("bad")),
    colorbar: colourBar("MAE"),
    texttemplate: touch ? "" : "%{z:,.3~r}",
    textfont: { size: 11 },
    hoverongaps: false,
    hovertemplate: "%{x}, %{y}<br>MAE %{z:,.3~r}<extra></extra>",
  };
  return {
    traces: [heatmap],
    x: binAxis(axes[x], choices.across),
    y: binAxis(axes[y], choices.up),
    margin: { t: 16, r: 14, b: 30, l: 44 },
  };
};
