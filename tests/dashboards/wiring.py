"""Whether a panel's options fit the fields that it is handed, by the rules of Grafana's drawing code."""

import re


def _names_in_options(panel):
    options, names = panel["options"], []
    for override in panel["fieldConfig"]["overrides"]:
        if override["matcher"]["id"] == "byName":
            names.append(override["matcher"]["options"])
        names += [item["value"] for item in override["properties"] if item["id"] == "custom.fillBelowTo"]
    return names + _coordinates(panel) + ([options["xField"]] if "xField" in options else [])


def _coordinates(panel):
    series = panel["options"].get("series", [])
    return [s[key]["matcher"]["options"] for s in series for key in ("x", "y", "color", "size") if key in s]


def _sort_keys(panel):
    steps = panel.get("transformations", [])
    return [step["options"]["sort"][0]["field"] for step in steps if step["id"] == "sortBy"]


def problems(shown):
    """For a panel that has all the data that it could want."""
    panel = shown.panel
    if not any(field["values"] for field in shown.fields):
        return ["no rows"]
    # A series is known by its legend, and a table's column also by the name that it had.
    fields = {name: field for field in shown.fields for name in (field["name"], field["title"])}
    known = {"nothing", *fields, *(field["legend"] for field in shown.fields)}
    found = [f"no field {name!r}" for name in _names_in_options(panel) if name not in known]
    found += [f"no field {name!r} to sort by" for name in _sort_keys(panel) if name not in shown.all_columns]
    if panel["type"] != "heatmap" and "transformations" in panel and len(shown.frames) != 1:
        found.append(f"{len(shown.frames)} tables")
    for override in panel["fieldConfig"]["overrides"]:
        pattern = override["matcher"]["options"][1:-1]
        if override["matcher"]["id"] == "byRegexp" and not any(re.search(pattern, name) for name in fields):
            found.append(f"no field like {pattern!r}")
    return found + misdrawn(shown)


def misdrawn(shown):
    """What must hold for any data, however little."""
    panel = shown.panel
    found = [f"{name!r} has holes" for name in _sort_keys(panel) if None in shown.all_columns.get(name, [])]
    fields = {field["title"]: field for field in shown.fields}
    x = [panel["options"]["xField"]] if panel["type"] == "trend" else []
    for name in _coordinates(panel) + x:
        if name in fields and (fields[name]["type"] != "number" or None in fields[name]["values"]):
            found.append(f"{name!r} is not all numbers")
    found += [
        f"{name!r} is not ascending"
        for name in x
        if name in fields and not found and sorted(fields[name]["values"]) != fields[name]["values"]
    ]
    return found
