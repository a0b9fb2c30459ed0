"""IPython runs this when it starts, as PYTHONSTARTUP names it."""

import os
import runpy

runpy.run_path(os.path.join(os.path.dirname(__file__), "recorder.py"))["start"]()
del os, runpy
