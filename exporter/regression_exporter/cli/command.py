"""What every command refuses before it looks at its arguments, and so before any error can repeat one."""

import re
from typing import Any

from typer.core import TyperCommand, TyperGroup

from ..passwords import holds_password
from ..words import shape, typed

_ONLY_ONCE = {
    "--web.config.file": "put all the settings in one file",
    "--model": "leave it out for all the models, or run the command for each",
}
_MAY_BE_SQL = ("table", "labels")


class Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        values, extra, given = self.make_parser(ctx).parse_args(list(args))
        for parameter in dict.fromkeys(given):
            name, value = parameter.opts[0], values.get(parameter.name or "")
            if name in _ONLY_ONCE and given.count(parameter) > 1:
                ctx.fail(f"{'/'.join(parameter.opts)} is given more than once; {_ONLY_ONCE[name]}")
            takes_url = parameter.name == "url" or parameter.metavar == "URL"
            texts = value if isinstance(value, list) else [value]
            sql = parameter.name in _MAY_BE_SQL
            if not takes_url and any(holds_password(str(text), sql=sql) for text in texts):
                ctx.fail(f"{name} holds what looks like a URL with a password; check the arguments' order")
        if extra and not values.get("help"):
            # It may be a URL, or the rest of one that the shell cut at a space.
            ctx.fail("there are too many arguments; name each option, and quote a value that has a space")
        return super().parse_args(ctx, args)


class Group(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        for argument in args:
            if re.match(r"--[\w.-]+[^\w.=-]", argument):  # such as --database:URL
                ctx.fail(f"No such option: {shape(argument)}; put a space between an option and its value")
        return super().parse_args(ctx, args)

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if (shown := typed(args[0])) != repr(args[0]):
            ctx.fail(f"No such command {shown}.")
        return super().resolve_command(ctx, args)
