"""The component's exports, which lead to the `plugin` that the author's src/plugin.py makes.

This module runs while the component is built. What it leaves in memory is all that a call has,
because the standard library's files are not there to be imported later.
"""

import importlib
import json
import linecache
import os
import sys
import traceback
from collections.abc import Callable

import plugin as source
from componentize_py_types import Err
from tollgate import Error, Plugin
from wit_world import exports
from wit_world.exports import tools

# The standard library imports these at their first use, which would be too late.
IMPORTED_LATE = [
    "_strptime",
    "encodings.ascii",
    "encodings.cp1252",
    "encodings.cp437",
    "encodings.idna",
    "encodings.latin_1",
    "encodings.utf_16",
    "encodings.utf_16_be",
    "encodings.utf_16_le",
    "encodings.utf_8_sig",
    "unicodedata",
]
MOST_FRAMES = 32
SOURCE_FOLDER = os.path.dirname(source.__file__) + "/"
SDK_FOLDER = os.path.dirname(__file__) + "/"

for name in IMPORTED_LATE:
    importlib.import_module(name)

declared = getattr(source, "plugin", None)
if not isinstance(declared, Plugin):
    raise TypeError("src/plugin.py must set `plugin = tollgate.Plugin(...)`")
PLUGIN: Plugin = declared

_files = (getattr(module, "__file__", None) or "" for module in sys.modules.values())
SOURCE_LINES = {file: linecache.getlines(file) for file in _files if file.startswith(SOURCE_FOLDER)}


class Tools(exports.Tools):
    """The `tools` interface."""

    def describe(self) -> str:
        """The manifest."""
        return guarded(lambda: json.dumps(PLUGIN.manifest()))

    def plan(self, request: tools.Request) -> tools.Proposal:
        """What a call would change."""
        return guarded(lambda: PLUGIN.find(request.tool, request.action).propose(request.arguments))

    def call(self, request: tools.Request) -> str:
        """The action's result."""
        return guarded(lambda: PLUGIN.find(request.tool, request.action).call(request.arguments))


def guarded[Value](work: Callable[[], Value]) -> Value:
    """An `Error` goes to the caller. Any other exception is a crash, and its traceback is shown."""
    try:
        return work()
    except Error as error:
        raise Err(error.for_host()) from None
    except BaseException as exception:
        raise Err(Error("trap", report(exception)).for_host()) from None
    finally:
        sys.stdout.flush()


def report(exception: BaseException) -> str:
    """The exception and its innermost frames, less the SDK's, with the author's lines."""
    frames = []
    for frame, number in traceback.walk_tb(exception.__traceback__):
        file = frame.f_code.co_filename
        if file.startswith(SDK_FOLDER):
            continue
        shown = file.replace(SOURCE_FOLDER, "src/", 1) if file in SOURCE_LINES else file
        text = "".join(SOURCE_LINES.get(file, [])[number - 1 : number]).strip()
        frames.append(f"  at {frame.f_code.co_name} ({shown}:{number}) {text}".rstrip())
    return "\n".join([f"{type(exception).__name__}: {exception}", *frames[::-1][:MOST_FRAMES]])
