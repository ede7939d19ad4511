// The scatter that rows are selected in.

charts.scatter = (side) => {
  const points = data.points[side];
  const errors = errorsOf(points);
  // Not the largest error: one wild row would make all the others grey.
  const sizes = Object.values(data.points)
    .flatMap(errorsOf)
    .map(Math.abs)
    .sort((a, b) => a - b);
  const reach = sizes[Math.floor(sizes.length * 0.97)] || 1;
  const marker = {
    color: errors,
    colorscale: scaleOf(colour("under"), colour("majority"), colour("over")),
    cmin: -reach,
    cmax: reach,
    colorbar: colourBar("Error"),
    size: errors.map((error) => (points.size > 600 ? 3.5 : 5) + 5 * Math.min(Math.abs(error) / reach, 1.5)),
    opacity: 0.8,
  };
  const selectable = {
    dragmode: "select",
    newselection: { line: { color: colour("ink") } },
    buttons: ["select2d", "lasso2d", "zoom2d", "resetScale2d"],
    listen(box) {
      const list = (event) =>
        listSelection(
          side,
          (event?.points ?? []).filter((point) => !point.curveNumber).map((point) => point.pointIndex),
        );
      box.on("plotly_selected", (event) => event && list(event));
      box.on("plotly_click", list);
      box.on("plotly_deselect", list);
    },
  };
  return againstActual([cloud(points, marker)], { showlegend: false, ...(data.singleRows && selectable) });
};
