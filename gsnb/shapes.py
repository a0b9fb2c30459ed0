"""Ready-made surfaces, curves and points to run a shader on."""

from gsnb.geometry.shapes import *  # noqa: F403
