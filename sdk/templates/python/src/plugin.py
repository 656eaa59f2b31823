"""Greets people."""

from dataclasses import dataclass
from typing import Annotated

from tollgate import Error, Path, Plan, Plugin, Step

plugin = Plugin(
    "plugin-name",
    version="0.1.0",
    description="Greet people, or write them a card.",
    uses=["files"],
)


@dataclass
class Greeted:
    """What `greet` returns."""

    greeting: str


@plugin.action()
def greet(name: Annotated[str, "Whom to greet."]) -> Greeted:
    """Greet someone by name."""
    return Greeted(greeting(name))


@dataclass
class Saved:
    """What `save` returns."""

    path: Path


def plan_save(name: str, path: Path) -> Plan:
    """Once this plan is approved, `save` can write this text to this file, and do nothing else."""
    return Plan(f"Write a card for {name}", [Step.write_file(path, greeting(name) + "\n")])


@plugin.action(effects=["write"], plan=plan_save)
def save(
    name: Annotated[str, "Whom to greet."],
    path: Annotated[Path, "The file to write."],
) -> Saved:
    """Write a greeting to a file."""
    path.write(greeting(name) + "\n")
    return Saved(path)


def greeting(name: str) -> str:
    """The words of a greeting."""
    if not name.strip():
        raise Error.bad_argument("name", "it is blank")
    return f"Hello, {name.strip()}!"
