"""A self-contained page: a template, with its styles and scripts inside it."""

import base64
import hashlib
import re
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from inspect import getmembers, isfunction
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from ... import words
from . import sparklines

# One script, in this order: each file uses the ones before it.
_SCRIPTS = (
    "data",
    "tables",
    "rows",
    "plot",
    "traces",
    "timeline",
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


def _prose(text: str) -> Markup:
    """A message, with what it has in backticks as code."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(text))))


_TEMPLATES.filters["prose"] = _prose


@cache
def plotly_script() -> str:
    return (files("plotly") / "package_data" / "plotly.min.js").read_text("utf-8")


PLOTLY_FILE = f"plotly-{version('plotly')}.js"
"""What served pages load it as. The name changes with its content, so browsers may keep it."""


@cache
def _scripts() -> dict[str, str]:
    own = "\n".join(asset(f"{name}.js") for name in _SCRIPTS)
    return {"own": f'"use strict";\n{own}', "status": asset("status.js")}


@cache
def content_security_policy(*, served: bool) -> str:
    """Only our own scripts may run. A file may fetch nothing, and a served page only from its own site."""
    inline = [*_scripts().values(), *[plotly_script()] * (not served)]
    digests = (base64.b64encode(hashlib.sha256(text.encode()).digest()) for text in inline)
    allowed, site = (
        " ".join(f"'sha256-{digest.decode()}'" for digest in digests),
        "'self'" if served else "'none'",
    )
    return (
        f"default-src 'none'; script-src {allowed}{f' {site}' * served}; style-src 'unsafe-inline'; "
        f"img-src data: blob:; base-uri 'none'; form-action {site}; connect-src {site}"
    )


def render_page(template: str, *, served: bool, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(
        values,
        asset=asset,
        scripts=_scripts(),
        plotly=PLOTLY_FILE if served else plotly_script(),
        policy=content_security_policy(served=served),
        words=words,
    )
