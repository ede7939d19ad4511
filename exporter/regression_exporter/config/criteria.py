"""The parts of the config that decide verdicts: drift tests and quality limits."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, get_args

from pydantic import BeforeValidator, Field, PlainValidator, WithJsonSchema, create_model, model_validator

from ..measures import MEASURES, Measure
from ..words import shape, suggestion
from .values import Name, Number, Section, Share, load_function

TestName = Literal["auto", "none", "ks", "chisquare", "z", "wasserstein", "jensenshannon", "psi", "kl_div"]
NUMERIC_ONLY_TESTS = ("ks", "wasserstein")


def _test(value: object) -> object:
    if callable(value) or ":" in str(value):
        return load_function(value)
    if (name := str(value).lower()) not in get_args(TestName):
        raise ValueError(f"unknown test like {shape(value)}; {suggestion(name, list(get_args(TestName)))}")
    return name


Test = Annotated[
    TestName | Callable[..., Any],
    PlainValidator(_test),
    WithJsonSchema({"anyOf": [{"enum": list(get_args(TestName))}, {"type": "string", "pattern": ":"}]}),
]


class DriftTest(Section):
    test: Test = "auto"
    """A test's name, `none`, or `package.module:function`."""
    threshold: Annotated[Number, Field(ge=0)] | None = None
    """Where the test's score counts as crossed. Default: the test's own."""

    @model_validator(mode="after")
    def _threshold_needs_a_test(self) -> Self:
        # `auto` mixes p-values with distances, so one number would mean opposite things.
        if self.threshold is not None and self.test == "auto":
            raise ValueError("a threshold belongs to one test; name it with `test`, such as `test: psi`")
        return self


class Drift(DriftTest):
    significance: Share | None = 0.01
    """The chance of a false drift verdict per window. null: the threshold alone decides."""
    columns: dict[Name, DriftTest] = Field(default_factory=dict)
    """Tests for single columns."""

    @model_validator(mode="before")
    @classmethod
    def _columns_inherit_the_test(cls, data: Any) -> Any:
        if isinstance(data, dict) and "test" in data and isinstance(data.get("columns"), dict):
            columns = {
                name: {"test": data["test"], **own} if isinstance(own, dict) else own
                for name, own in data["columns"].items()
            }
            return {**data, "columns": columns}
        return data

    def for_column(self, column: str, *, numeric: bool) -> DriftTest:
        if column in self.columns:
            return self.columns[column]
        return self if numeric or self.test not in NUMERIC_ONLY_TESTS else DriftTest()


class Limit(Section):
    value: Number | None = None
    """In the metric's own unit. A bare number is short for this."""
    relative: Annotated[Number, Field(ge=1)] | None = None
    """Times the reference's value."""

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if (self.value is None) == (self.relative is None):
            raise ValueError("write a number, or {relative: 1.25} for a multiple of the reference's value")
        return self


def _limit(value: object) -> object:
    return value if isinstance(value, dict | Limit) else {"value": value}


def _size_limit(value: object) -> object:
    if str(value).endswith("%"):
        raise ValueError("is in the target's unit, not percent; for a rise of 15% write {relative: 1.15}")
    return _limit(value)


def _share_limit(value: object) -> object:
    if re.fullmatch(r"[\d.]+", str(value)) and float(str(value)) > 1:
        raise ValueError(f"{value} would mean {float(str(value)):.0%}; write {value}% if you mean percent")
    return _limit(value)


_BY_UNIT = {"target": _size_limit, "share": _share_limit, "none": _limit}
_DEFAULT_LIMITS = {"mae": Limit(relative=1.25)}


class _Limits(Section):
    """Limits on the measures. With a reference, `mae` has 1.25 times its MAE unless set; null removes one."""

    @model_validator(mode="after")
    def _meaningful(self) -> Self:
        for key, limit in self.limits(with_reference=True).items():
            worse = MEASURES[key].worse
            if limit.relative is not None and worse != "higher":
                raise ValueError(f"{key} can be zero or negative, so it takes a number, not `relative`")
            if limit.value is not None and worse == "lower" and limit.value > 1:
                raise ValueError(f"{key} is never above 1; give the lowest acceptable value, such as 0.8")
            if limit.value is not None and worse != "lower" and limit.value < 0:
                raise ValueError(f"the limit on {key} is a size; give a number of 0 or more")
        return self

    def limits(self, *, with_reference: bool = True) -> dict[str, Limit]:
        """The limits that apply, by the measure's key."""
        return {key: limit for key, limit in self if limit and (with_reference or limit.relative is None)}


def _field(measure: Measure) -> Any:
    written = BeforeValidator(_BY_UNIT[measure.unit], json_schema_input_type=float | str | Limit)
    description = f"{measure.meaning}. It is worse when {measure.worse}."
    return Annotated[Limit, written] | None, Field(_DEFAULT_LIMITS.get(measure.key), description=description)


if TYPE_CHECKING:
    Thresholds = _Limits
else:
    _FIELDS = {key: _field(measure) for key, measure in MEASURES.items()}
    Thresholds = create_model("Thresholds", __base__=_Limits, __doc__=_Limits.__doc__, **_FIELDS)
