// The types of @grafana/schema, with their enums widened to the values that JSON holds.
import type * as schema from "@grafana/schema";
import type * as barchart from "@grafana/schema/dist/esm/raw/composable/barchart/panelcfg/x/BarChartPanelCfg_types.gen";
import type * as heatmap from "@grafana/schema/dist/esm/raw/composable/heatmap/panelcfg/x/HeatmapPanelCfg_types.gen";
import type * as stat from "@grafana/schema/dist/esm/raw/composable/stat/panelcfg/x/StatPanelCfg_types.gen";
import type * as timeline from "@grafana/schema/dist/esm/raw/composable/statetimeline/panelcfg/x/StateTimelinePanelCfg_types.gen";
import type * as table from "@grafana/schema/dist/esm/raw/composable/table/panelcfg/x/TablePanelCfg_types.gen";
import type * as timeseries from "@grafana/schema/dist/esm/raw/composable/timeseries/panelcfg/x/TimeSeriesPanelCfg_types.gen";
import type * as trend from "@grafana/schema/dist/esm/raw/composable/trend/panelcfg/x/TrendPanelCfg_types.gen";
import type * as xychart from "@grafana/schema/dist/esm/raw/composable/xychart/panelcfg/x/XYChartPanelCfg_types.gen";

type Json<T> = T extends string ? `${T}` : T extends object ? { [K in keyof T]: Json<T[K]> } : T;

interface Kinds {
  barchart: [barchart.Options, barchart.FieldConfig];
  heatmap: [heatmap.Options, heatmap.FieldConfig];
  stat: [stat.Options, never];
  "state-timeline": [timeline.Options, timeline.FieldConfig];
  table: [table.Options, table.FieldConfig];
  timeseries: [timeseries.Options, timeseries.FieldConfig];
  trend: [trend.Options, trend.FieldConfig];
  xychart: [xychart.Options, xychart.FieldConfig];
  alertlist: [object, never]; // the package has no types for its options
}

export type Dashboard = Json<Omit<schema.Dashboard, "panels">>;
export type Row = Json<schema.RowPanel>;
export type Annotation = Json<schema.AnnotationQuery>;
export type Panel<K extends keyof Kinds> = Json<Omit<schema.Panel, "options"> & { options: Kinds[K][0] }>;
export type FieldConfig<K extends keyof Kinds> = Json<
  Omit<schema.FieldConfig, "custom"> & { custom?: Partial<Kinds[K][1]> }
>;
