"""How far the call has come, for whoever waits on it."""

from wit_world.imports import progress as host


def report(done: int, total: int | None = None, message: str = "") -> None:
    """Reports `done` of `total` units of work, as often as you like: the host thins them out."""
    host.report(done, total, message)
