"""The plugin's private, ordered key-value store.

A call sees a snapshot and its own writes, which are kept only if the call succeeds.

    store.working["note/1"] = "milk"
    newest = next(store.working.scan(prefix="note/", reverse=True), None)
"""

import json
import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from wit_world.imports import store as host
from wit_world.imports import types

from .content import Content, to_bytes
from .error import ask

# Pages double, so that taking a few entries is cheap and so is taking them all.
_FIRST_PAGE = 16
_LARGEST_PAGE = 4096


class Space:
    """One of the store's two spaces, read like a `dict` of bytes. Reading needs `observe`."""

    def __init__(self, space: host.Space) -> None:
        self._space = space

    def __getitem__(self, key: str) -> bytes:
        value = self.get(key)
        if value is None:
            raise KeyError(key)
        return value

    def __contains__(self, key: str) -> bool:
        return self.get(key) is not None

    def __iter__(self) -> Iterator[str]:
        return (key for key, _ in self.scan())

    def get(self, key: str) -> bytes | None:
        """The value of one key."""
        return self.get_many([key])[0]

    def get_json(self, key: str, default: Any = None) -> Any:
        """The value of one key, read as JSON."""
        value = self.get(key)
        return default if value is None else json.loads(value)

    def get_many(self, keys: Iterable[str]) -> list[bytes | None]:
        """The value of each key, in one trip to the host."""
        return ask(host.get, self._space, list(keys))

    def scan(
        self, *, prefix: str = "", start: str = "", end: str | None = None, reverse: bool = False
    ) -> Iterator[tuple[str, bytes]]:
        """The entries with this prefix, from `start` up to but without `end`, in key order."""
        ends = [bound for bound in (end, _after(prefix)) if bound is not None]
        remaining = host.Range(max(start, prefix), min(ends, default=None), reverse, _FIRST_PAGE)
        while True:
            page = ask(host.scan, self._space, remaining)
            yield from ((entry.key, entry.value) for entry in page.entries)
            if not (page.more and page.entries):
                return
            if reverse:
                remaining.end = page.entries[-1].key
            else:
                remaining.start = page.entries[-1].key + "\0"
            remaining.limit = min(2 * remaining.limit, _LARGEST_PAGE)


class Working(Space):
    """The space that the `record` class may change."""

    def __setitem__(self, key: str, value: Content) -> None:
        self.update({key: value})

    def __delitem__(self, key: str) -> None:
        self.update({key: None})

    def set_json(self, key: str, value: object) -> None:
        """Sets one key to JSON."""
        self[key] = json.dumps(value)

    def update(self, changes: Mapping[str, Content | None]) -> None:
        """Sets keys, and removes those whose value is `None`, in one trip to the host."""
        batch = [
            host.Change(key, None if value is None else to_bytes(value))
            for key, value in changes.items()
        ]
        ask(host.write, batch)


class Sealed(Space):
    """The space that only grows, and only under an approved plan."""

    def append(self, entries: Mapping[str, Content]) -> None:
        """Adds entries for good. Needs `commit` and a `Step.append` of the same entries."""
        ask(host.append, [types.Entry(key, to_bytes(value)) for key, value in entries.items()])


def _after(prefix: str) -> str | None:
    """The least key that sorts after every key with this prefix."""
    stem = prefix.rstrip(chr(sys.maxunicode))
    if not stem:
        return None
    following = "\ue000" if stem[-1] == "\ud7ff" else chr(ord(stem[-1]) + 1)
    return stem[:-1] + following


working = Working(host.Space.WORKING)
sealed = Sealed(host.Space.SEALED)
