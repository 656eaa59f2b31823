"""Lines for the operator, kept with the call's journal entry. What `print` writes is kept too."""

from wit_world.imports import log as host


def debug(message: str) -> None:
    """A detail for the plugin's author."""
    host.write(host.Level.DEBUG, message)


def info(message: str) -> None:
    """Something that happened."""
    host.write(host.Level.INFO, message)


def warn(message: str) -> None:
    """Something that may be wrong."""
    host.write(host.Level.WARN, message)


def error(message: str) -> None:
    """Something that is wrong."""
    host.write(host.Level.ERROR, message)
