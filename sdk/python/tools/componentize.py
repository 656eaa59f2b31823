"""Runs componentize-py, and shows a fault in the author's source as Python itself would."""

import re
import sys

import componentize_py  # type: ignore[import-untyped]

# componentize-py mounts each folder of its path under a number: the source, the SDK, the packages.
SDK_FRAME = re.compile(r'^  File "/1/.*\n(    .*\n)*', re.MULTILINE)

try:
    componentize_py.script()
except AssertionError as failure:
    said = str(failure).split("\nStack backtrace:")[0]
    if "Traceback" in said:
        said = SDK_FRAME.sub("", said.split("\nCaused by:")[0])
    said = said.replace('File "/0/', 'File "src/').replace('File "/2/', 'File ".tollgate/packages/')
    sys.exit(said.strip())
