"""Only what the allow-list names leaves a result."""

import math
from dataclasses import fields, is_dataclass, make_dataclass, replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from regression_exporter.stats import privacy
from report.orders import against_reference, orders

SECRET = 123.456
AUDIENCES = [privacy.GAUGES, privacy.AGGREGATES]
RESULT = against_reference(orders(lyon=8), detail="summary").result()


def with_new_field(record, value, monkeypatch):
    """The record as if its class had gained a field that nobody has told the allow-list of."""
    base = type(record)
    wider = make_dataclass(base.__name__, [("new", object, None)], bases=(base,), frozen=True, eq=False)
    monkeypatch.setitem(privacy._NAMES, wider, privacy._NAMES[base])
    return wider(**{field.name: getattr(record, field.name) for field in fields(record)}, new=value)


def leaves(value):
    if is_dataclass(value):
        value = [getattr(value, field.name) for field in fields(value)]
    parts = value.values() if isinstance(value, dict) else value
    return (
        [leaf for part in parts for leaf in leaves(part)]
        if isinstance(value, dict | list | tuple)
        else [value]
    )


PLACES = {
    "result": lambda result, widen: widen(result),
    "current": lambda result, widen: replace(result, current=widen(result.current)),
    "reference": lambda result, widen: replace(result, reference=widen(result.reference)),
    "drift": lambda result, widen: replace(result, drift={"km": widen(result.drift["km"])}),
    "segment": lambda result, widen: replace(
        result, segments={"c": {"a": widen(result.segments["city"]["Lyon"])}}
    ),
    "bias": lambda result, widen: replace(
        result, current=replace(result.current, bias={"km": widen(result.current.bias["km"])})
    ),
}
VALUES = st.recursive(
    st.sampled_from([SECRET, "secret", 123456]),
    lambda inner: st.tuples(inner) | st.lists(inner, min_size=1) | st.fixed_dictionaries({"key": inner}),
    max_leaves=3,
)


@given(st.sampled_from(list(PLACES)), st.sampled_from(AUDIENCES), VALUES)
def test_a_new_field_is_hidden_until_it_is_named(place, audience, value):
    def secrets(result):
        return [
            leaf for leaf in leaves(result) if isinstance(leaf, str | int | float) and leaf in leaves(value)
        ]

    with pytest.MonkeyPatch.context() as monkeypatch:
        result = PLACES[place](RESULT, lambda record: with_new_field(record, value, monkeypatch))
        assert secrets(result)
        assert not secrets(privacy.shown(result, audience))


@pytest.mark.parametrize("audience", AUDIENCES)
def test_no_row_is_left_in_what_is_shown(audience):
    shown = privacy.shown(RESULT, audience)
    assert [len(dataset.rows) for side in (shown.current, shown.reference) for dataset in side.data] == [
        0
    ] * 4
    assert shown.current.errors.mae == RESULT.current.errors.mae
    assert math.isnan(shown.current.errors.max_error) == (audience is privacy.AGGREGATES)


def test_the_allow_list_names_only_fields_that_exist():
    for kind, (always, with_enough_rows) in privacy._NAMES.items():
        names = [field.name for field in fields(kind)] if is_dataclass(kind) else kind._fields
        assert always | with_enough_rows <= set(names), kind
