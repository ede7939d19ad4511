"""The parts of the config that decide verdicts: drift tests, tolerances and quality limits."""

import math
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import reduce
from operator import mul
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple, Self, get_args

from pydantic import (
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    WithJsonSchema,
    create_model,
    model_validator,
)

from ..measures import MEASURES, Columns, Measure, Term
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


class Bound(NamedTuple):
    size: float
    of_actual: bool

    def __str__(self) -> str:
        return f"{100 * self.size:g}%" if self.of_actual else f"{self.size:g}"

    def holds(self, c: Columns, value: Any) -> Any:
        size = c.number(self.size)
        return c.at_most(value, size * c.abs(c.actual) if self.of_actual else size)


def _bound(value: object) -> Bound:
    text = str(value)
    with suppress(ValueError):  # its text quotes the value
        if 0 <= (size := float(text.removesuffix("%"))) < math.inf:
            return Bound(size / 100, True) if text.endswith("%") else Bound(size, False)
    raise ValueError("must be a size of 0 or more, such as 5, or a share of the actual, such as 10%")


_Bound = Annotated[Bound, PlainValidator(_bound, json_schema_input_type=float | str)]


class Tolerance(Section):
    """How far a prediction may be from the actual: a size such as 5, or a share of |actual| such as 10%."""

    within: _Bound | None = None
    """On either side."""
    under: _Bound | None = None
    """How far below the actual."""
    over: _Bound | None = None
    """How far above the actual."""

    @model_validator(mode="before")
    @classmethod
    def _has_a_side(cls, data: Any) -> Any:
        if not isinstance(data, dict | cls | None):
            raise ValueError("say which side it bounds, as in {within: 5}, {under: 10%} or {over: 10}")
        return data

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if bool(self.within) == bool(self.under or self.over):
            raise ValueError("give either `within`, or one or both of `under` and `over`")
        return self

    @property
    def meaning(self) -> str:
        sides = " and ".join(f"{bound} {side}" for side, bound in self if bound)
        return f"Within {self.within} of the actual" if self.within else f"At most {sides} the actual"

    @property
    def term(self) -> Term:
        def per_row(c: Columns) -> Any:
            distances = (self.within, c.abs(c.error)), (self.under, -c.error), (self.over, c.error)
            return reduce(mul, (bound.holds(c, distance) for bound, distance in distances if bound))

        return Term(per_row, spread=False)


class Limit(Section):
    value: Number | None = None
    """In the metric's own unit. A bare number is short for this."""
    relative: Annotated[Number, Field(ge=1)] | None = None
    """Times the reference's value; for a tolerance, times its share of misses."""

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


def _written(parse: Callable[[object], object]) -> Any:
    return Annotated[Limit, BeforeValidator(parse, json_schema_input_type=float | str | Limit)]


_BY_UNIT = {"target": _size_limit, "share": _share_limit, "none": _limit}
_DEFAULT_LIMITS = {"mae": Limit(relative=1.25)}


class _Limits(Section):
    """Limits on measures, tolerances and custom metrics. `mae` has {relative: 1.25} unless set or null."""

    model_config = ConfigDict(extra="allow")  # `Settings` knows the model's own names
    __pydantic_extra__: dict[str, _written(_limit) | None]  # type: ignore[valid-type]

    @model_validator(mode="before")
    @classmethod
    def _bias_in_percent(cls, data: Any) -> Any:
        if not (isinstance(data, dict) and str(data.get("mean_error")).endswith("%")):
            return data
        if "mean_error_ratio" in data:
            raise ValueError("`mean_error` in percent is `mean_error_ratio`; remove one of them")
        return {"mean_error_ratio" if key == "mean_error" else key: limit for key, limit in data.items()}

    def check(self, measures: Mapping[str, Measure]) -> None:
        for key, limit in self.limits().items():
            measure = measures[key]
            if limit.value is None:
                if measure.is_custom:
                    raise ValueError(f"{key} is a custom metric, so it takes a number, not `relative`")
                if measure.worse != "higher" and not measure.is_tolerance:
                    raise ValueError(f"{key} can be zero or negative, so it takes a number, not `relative`")
            elif measure.worse == "lower" and limit.value > 1:
                example = "90%" if measure.is_tolerance else "0.8"
                raise ValueError(
                    f"{key} is never above 1; give the lowest acceptable value, such as {example}"
                )
            elif measure.worse != "lower" and limit.value < 0 and not measure.is_custom:
                raise ValueError(f"the limit on {key} is a size; give a number of 0 or more")

    @property
    def given(self) -> dict[str, Limit]:
        """The limits that are not there by default."""
        return {key: limit for key, limit in self.limits().items() if key in self.model_fields_set}

    def limits(self, *, with_reference: bool = True) -> dict[str, Limit]:
        """The limits that apply, by the measure's key."""
        return {key: limit for key, limit in self if limit and (with_reference or limit.relative is None)}


def _field(measure: Measure) -> Any:
    description = f"{measure.meaning}. It is worse when {measure.worse}."
    return _written(_BY_UNIT[measure.unit]) | None, Field(
        _DEFAULT_LIMITS.get(measure.key), description=description
    )


if TYPE_CHECKING:
    Thresholds = _Limits
else:
    _FIELDS = {key: _field(measure) for key, measure in MEASURES.items()}
    Thresholds = create_model("Thresholds", __base__=_Limits, __doc__=_Limits.__doc__, **_FIELDS)
