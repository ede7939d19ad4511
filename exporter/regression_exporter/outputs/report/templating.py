"""A self-contained page: a template, with its styles and scripts inside it."""

import base64
import hashlib
from functools import cache
from importlib.resources import files
from inspect import getmembers, isfunction
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from ... import words
from . import sparklines

# One script, in this order: each file uses the ones before it.
_SCRIPTS = (
    "data",
    "tables",
    "rows",
    "plot",
    "traces",
    "time",
    "scatter",
    "errors",
    "features",
    "drift",
    "controls",
)

_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= dict(getmembers(words, isfunction) + getmembers(sparklines, isfunction))


@cache
def asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text("utf-8")


@cache
def _scripts() -> dict[str, str]:
    return {
        "plotly": (files("plotly") / "package_data" / "plotly.min.js").read_text("utf-8"),
        "own": '"use strict";\n' + "\n".join(asset(f"{name}.js") for name in _SCRIPTS),
    }


@cache
def content_security_policy() -> str:
    """Our own two scripts may run, and nothing may be fetched. Every page carries it too."""
    digests = (base64.b64encode(hashlib.sha256(text.encode()).digest()) for text in _scripts().values())
    allowed = " ".join(f"'sha256-{digest.decode()}'" for digest in digests)
    return (
        f"default-src 'none'; script-src {allowed}; style-src 'unsafe-inline'; img-src data: blob:; "
        "base-uri 'none'; form-action 'none'"
    )


def render_page(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(
        values,
        asset=asset,
        scripts=_scripts(),
        policy=content_security_policy(),
        words=words,
    )
