"""One typed function, as the manifest describes it and as the host calls it."""

import dataclasses
import inspect
import json
import typing
from collections.abc import Callable, Mapping
from typing import Any, cast

from wit_world.exports import tools

from .error import Error
from .plan import Plan
from .shapes import Json, Member, dump, record, shape_of


class Action:
    """A function that a tool publishes. `options` are its other members in the manifest."""

    def __init__(
        self,
        function: Callable[..., object],
        plan: Callable[..., Plan] | None,
        options: Mapping[str, Json],
    ) -> None:
        self.name = function.__name__
        self._function = function
        self._plan = plan
        try:
            description = _description(function)
            hints = typing.get_type_hints(function, include_extras=True)
            self._input = record(_arguments(function, hints), dict)
            output = _output(hints)
            if plan is not None:
                _check_plan(plan, function)
        except TypeError as fault:
            raise TypeError(f"the action {self.name}: {fault}") from None
        self.manifest = {
            "name": self.name,
            "description": description,
            "plans": plan is not None,
            **options,
            "input": self._input.schema,
            "output": output,
        }

    def call(self, arguments: str) -> str:
        """Performs the action."""
        result = self._function(**self._parse(arguments))
        return json.dumps({} if result is None else dump(result), allow_nan=False)

    def propose(self, arguments: str) -> tools.Proposal:
        """Says what the action would change."""
        if self._plan is None:
            raise Error("no_plan", f"{self.name} has no plan function")
        return self._plan(**(self._defaults() | self._parse(arguments))).for_host()

    def _parse(self, arguments: str) -> dict[str, object]:
        return cast("dict[str, object]", self._input.load(json.loads(arguments), ""))

    def _defaults(self) -> dict[str, object]:
        """The plan is given the action's defaults, so that the two can't disagree on one."""
        parameters = inspect.signature(self._function).parameters.values()
        return {it.name: it.default for it in parameters if it.default is not it.empty}


def _description(function: Callable[..., object]) -> str:
    text = inspect.getdoc(function)
    if not text:
        raise TypeError("it needs a docstring, which is what callers read to choose it")
    if inspect.iscoroutinefunction(function):
        raise TypeError("it must not be `async`: nothing in a plugin needs to be awaited")
    return "\n\n".join(" ".join(paragraph.split()) for paragraph in text.split("\n\n"))


def _arguments(function: Callable[..., object], hints: Mapping[str, Any]) -> dict[str, Member]:
    members = {}
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise TypeError(f"its parameter {name} must be one that can be passed by name")
        if name not in hints:
            raise TypeError(f"its parameter {name} needs a type annotation")
        is_required = parameter.default is parameter.empty
        default = dataclasses.MISSING if is_required else parameter.default
        members[name] = Member(hints[name], is_required, default)
    return members


def _output(hints: Mapping[str, Any]) -> Json:
    schema = shape_of(hints.get("return", Any)).schema
    if schema.get("type") == "null":
        return {"type": "object"}
    if schema.get("type") != "object":
        raise TypeError("it must be annotated to return a dataclass, a TypedDict, a dict or None")
    return schema


def _check_plan(plan: Callable[..., Plan], function: Callable[..., object]) -> None:
    try:
        inspect.signature(plan).bind(**inspect.signature(function).parameters)
    except TypeError as cause:
        raise TypeError(f"{plan.__name__} must take the same parameters, but {cause}") from None
