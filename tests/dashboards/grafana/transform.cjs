// Reads {panel, frames} a line at a time, and answers with the fields that the panel would be handed.
require("react-use"); // before there is a window, or it would take this for a browser
globalThis.window = { addEventListener() {}, localStorage: {} };
globalThis.navigator ??= { languages: ["en-US"] };
console.info = console.warn = () => {}; // a dependency greets on standard output
const grafana = require("@grafana/data");
const { lastValueFrom } = require("rxjs");
const readline = require("node:readline");

const transformers = new Map(Object.values(grafana.standardTransformers).map((t) => [t.id, t]));
grafana.standardTransformersRegistry.setInit(() =>
  [...transformers.values()].map((transformation) => ({ ...transformation, transformation })),
);
const theme = grafana.createTheme();
const fieldConfigRegistry = new grafana.FieldConfigOptionsRegistry(() =>
  ["unit", "decimals", "noValue", "mappings", "color", "thresholds", "displayName"].map((id) => ({
    id,
    name: id,
    path: id,
    process: (value) => value,
    shouldApply: () => true,
  })),
);

function describe(field, frame, frames) {
  const shown = field.values.map((value) => field.display(value));
  return {
    name: field.name,
    title: grafana.getFieldDisplayName(field, frame, frames),
    legend: field.config.displayNameFromDS ?? null,
    type: field.type,
    values: Array.from(field.values),
    text: shown.map(grafana.formattedValueToString),
    colours: shown.map((value) => value.color),
  };
}

async function handed({ panel, frames }) {
  const transformed = await lastValueFrom(
    grafana.transformDataFrame(panel.transformations ?? [], frames.map(grafana.createDataFrame)),
  );
  const data = grafana.applyFieldOverrides({
    data: transformed,
    fieldConfig: panel.fieldConfig,
    fieldConfigRegistry,
    replaceVariables: (text) => text,
    theme,
  });
  return data.map((frame) => frame.fields.map((field) => describe(field, frame, data)));
}

async function main() {
  for await (const line of readline.createInterface({ input: process.stdin })) {
    console.log(JSON.stringify(await handed(JSON.parse(line)).catch((error) => error.stack)));
  }
}

main();
