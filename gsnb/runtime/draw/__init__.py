"""Drawing an Output as OpenGL would, into an array, a texture or anyone's render pass."""

from gsnb.runtime.draw.deferred import DeferredDrawer
from gsnb.runtime.draw.drawer import Drawer
from gsnb.runtime.draw.image import render_image
from gsnb.runtime.draw.pipeline import RenderTarget
from gsnb.runtime.draw.settings import Settings

__all__ = ["DeferredDrawer", "Drawer", "RenderTarget", "Settings", "render_image"]
