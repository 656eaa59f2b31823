"""Facts about the running call. Every action may read them."""

import json
from datetime import UTC, datetime, timedelta
from typing import cast

from wit_world.imports import context as host

from .shapes import shape_of


def caller() -> str:
    """Who called: `operator`, `agent`, or another caller's name."""
    return host.caller()


def planned_at() -> datetime:
    """When the call began. For an apply, this is when its plan was made."""
    return datetime.fromtimestamp(0, UTC) + timedelta(milliseconds=host.planned_at())


def seed() -> bytes:
    """32 random bytes, the same for a plan and its apply."""
    return host.seed()


def settings[Settings](kind: type[Settings]) -> Settings:
    """The operator's settings, as the dataclass that the `Plugin` was given."""
    return cast("Settings", shape_of(kind).load(json.loads(host.settings()), "settings"))
