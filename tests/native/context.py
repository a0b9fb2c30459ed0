"""One headless OpenGL context over EGL, in the compatibility profile so that legacy built-ins and quads work too."""

import contextlib
import functools
import os

import moderngl

os.environ.setdefault("PYOPENGL_PLATFORM", "egl")  # read when PyOpenGL is first imported

from OpenGL import EGL, GL, error
from OpenGL.EGL.EXT.device_enumeration import eglQueryDevicesEXT
from OpenGL.EGL.EXT.platform_base import eglGetPlatformDisplayEXT
from OpenGL.EGL.EXT.platform_device import EGL_PLATFORM_DEVICE_EXT

from gsnb.runtime.device import get_device

__all__ = ["GL", "context"]


class _Loader:
    def load_opengl_function(self, name):
        return EGL.eglGetProcAddress(name.encode()) or 0


def context():
    """The moderngl context, made current."""
    display, handle, wrapper = _create()
    EGL.eglMakeCurrent(display, EGL.EGL_NO_SURFACE, EGL.EGL_NO_SURFACE, handle)
    return wrapper


@functools.cache
def _create():
    get_device()  # first, since probing adapters unbinds whatever EGL context is current
    devices, count = (EGL.EGLDeviceEXT * 16)(), EGL.EGLint()
    eglQueryDevicesEXT(len(devices), devices, count)
    for device in devices[: count.value]:  # hardware is listed before Mesa's software device
        with contextlib.suppress(error.Error):
            return _create_on(eglGetPlatformDisplayEXT(EGL_PLATFORM_DEVICE_EXT, device, None))
    raise RuntimeError("no EGL device offers an OpenGL 4.5 compatibility context")


def _create_on(display):
    EGL.eglInitialize(display, None, None)
    EGL.eglBindAPI(EGL.EGL_OPENGL_API)
    wanted = [EGL.EGL_SURFACE_TYPE, EGL.EGL_PBUFFER_BIT, EGL.EGL_RENDERABLE_TYPE, EGL.EGL_OPENGL_BIT, EGL.EGL_NONE]
    config = (EGL.EGLConfig * 1)()
    EGL.eglChooseConfig(display, wanted, config, 1, EGL.EGLint())
    version = [EGL.EGL_CONTEXT_MAJOR_VERSION, 4, EGL.EGL_CONTEXT_MINOR_VERSION, 5]
    profile = [EGL.EGL_CONTEXT_OPENGL_PROFILE_MASK, EGL.EGL_CONTEXT_OPENGL_COMPATIBILITY_PROFILE_BIT]
    handle = EGL.eglCreateContext(display, config[0], EGL.EGL_NO_CONTEXT, [*version, *profile, EGL.EGL_NONE])
    EGL.eglMakeCurrent(display, EGL.EGL_NO_SURFACE, EGL.EGL_NO_SURFACE, handle)
    moderngl.init_context(_Loader())
    wrapper = moderngl.get_context()
    wrapper.gc_mode = "context_gc"
    # The first two are always on in the core profile; the third is how WebGPU filters cube maps.
    for feature in (GL.GL_POINT_SPRITE, GL.GL_PROGRAM_POINT_SIZE, GL.GL_TEXTURE_CUBE_MAP_SEAMLESS):
        GL.glEnable(feature)
    GL.glPixelStorei(GL.GL_UNPACK_ALIGNMENT, 1)
    return display, handle, wrapper
