"""Textures of every dimension on the native driver, with gsnb's defaults: linear, repeating, row 0 at t = 0."""

import numpy as np

from tests.native.context import GL

# The target of each kind of sampler, and how many axes of an array come before its channels.
_KINDS = {
    "1D": (GL.GL_TEXTURE_1D, 1),
    "2D": (GL.GL_TEXTURE_2D, 2),
    "3D": (GL.GL_TEXTURE_3D, 3),
    "CUBE": (GL.GL_TEXTURE_CUBE_MAP, 3),
    "1D_ARRAY": (GL.GL_TEXTURE_1D_ARRAY, 2),
    "2D_ARRAY": (GL.GL_TEXTURE_2D_ARRAY, 3),
    "CUBE_MAP_ARRAY": (GL.GL_TEXTURE_CUBE_MAP_ARRAY, 4),
    "2D_RECT": (GL.GL_TEXTURE_RECTANGLE, 2),
    "BUFFER": (GL.GL_TEXTURE_BUFFER, 1),
}
_SAMPLERS = {
    getattr(GL, f"GL_{prefix}SAMPLER_{name}"): (*kind, dtype)
    for name, kind in _KINDS.items()
    for prefix, dtype in (("", "f4"), ("INT_", "i4"), ("UNSIGNED_INT_", "u4"))
}
_SHADOW_SAMPLERS = {
    getattr(GL, f"GL_SAMPLER_{name}_SHADOW"): (*kind, "f4")
    for name, kind in _KINDS.items()
    if name not in ("3D", "BUFFER")
}
_FORMATS = {
    "u1": ("8", "", GL.GL_UNSIGNED_BYTE),
    "u2": ("16", "", GL.GL_UNSIGNED_SHORT),
    "f4": ("32F", "", GL.GL_FLOAT),
    "i4": ("32I", "_INTEGER", GL.GL_INT),
    "u4": ("32UI", "_INTEGER", GL.GL_UNSIGNED_INT),
}
_WRAPS = {"repeat": GL.GL_REPEAT, "clamp": GL.GL_CLAMP_TO_EDGE, "mirror": GL.GL_MIRRORED_REPEAT}


class NativeTexture:
    """An array or a `gsnb.Texture`, uploaded for one kind of sampler."""

    def __init__(self, context, sampler_type, value):
        self._target, axes, dtype = (_SAMPLERS | _SHADOW_SAMPLERS)[sampler_type]
        array = np.asarray(value.data if hasattr(value, "wrap") else value)
        if dtype == "f4" and array.dtype in (np.uint8, np.uint16):
            dtype = f"u{array.itemsize}"
        channels = array.shape[-1] if array.ndim > axes else 1
        if getattr(value, "flip", False):
            array = np.flip(array, axes - 2)
        if self._target == GL.GL_TEXTURE_CUBE_MAP_ARRAY:
            array, axes = np.concatenate(array), 3
        array = np.ascontiguousarray(array, dtype)
        bits, integer, scalar = _FORMATS[dtype]
        stored = getattr(GL, f"GL_{'RGBA'[:channels]}{bits}")
        layout = getattr(GL, f"GL_{'RGBA'[:channels] if channels > 1 else 'RED'}{integer}")
        self._handle = GL.glGenTextures(1)
        GL.glBindTexture(self._target, self._handle)
        if sampler_type in _SHADOW_SAMPLERS:
            stored, layout = GL.GL_DEPTH_COMPONENT32F, GL.GL_DEPTH_COMPONENT
            GL.glTexParameteri(self._target, GL.GL_TEXTURE_COMPARE_MODE, GL.GL_COMPARE_REF_TO_TEXTURE)
        if self._target == GL.GL_TEXTURE_BUFFER:
            self._buffer = context.buffer(array)
            GL.glTexBuffer(self._target, stored, self._buffer.glo)
            return
        size = array.shape[:axes][::-1]
        if self._target == GL.GL_TEXTURE_CUBE_MAP:
            for face, image in enumerate(array, GL.GL_TEXTURE_CUBE_MAP_POSITIVE_X):
                GL.glTexImage2D(face, 0, stored, *size[:2], 0, layout, scalar, image)
        else:
            getattr(GL, f"glTexImage{axes}D")(self._target, 0, stored, *size, 0, layout, scalar, array)
        self._set_sampling(value, bool(integer))

    def _set_sampling(self, value, integer):
        method = "NEAREST" if integer else getattr(value, "filter", "linear").upper()
        mipmaps = getattr(value, "mipmaps", False)
        if mipmaps:
            GL.glGenerateMipmap(self._target)
        shrink = f"{method}_MIPMAP_{method}" if mipmaps else method
        GL.glTexParameteri(self._target, GL.GL_TEXTURE_MIN_FILTER, getattr(GL, f"GL_{shrink}"))
        GL.glTexParameteri(self._target, GL.GL_TEXTURE_MAG_FILTER, getattr(GL, f"GL_{method}"))
        wrap = "clamp" if self._target == GL.GL_TEXTURE_RECTANGLE else getattr(value, "wrap", "repeat")
        wraps = [wrap] * 3 if isinstance(wrap, str) else wrap
        for axis, name in zip("STR", wraps, strict=False):
            GL.glTexParameteri(self._target, getattr(GL, f"GL_TEXTURE_WRAP_{axis}"), _WRAPS[name])

    def use(self, unit):
        GL.glActiveTexture(GL.GL_TEXTURE0 + unit)
        GL.glBindTexture(self._target, self._handle)

    def release(self):
        GL.glDeleteTextures([self._handle])
