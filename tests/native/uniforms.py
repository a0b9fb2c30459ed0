"""Setting a gsnb-style uniforms mapping on the native driver, at the places that the driver itself reports."""

import itertools
import re
from collections.abc import Mapping

import numpy as np

from tests.native.context import GL
from tests.native.program import VALUE_TYPES, properties, resources
from tests.native.textures import NativeTexture

_CAMERA_MATRIX = re.compile(r"model|view|proj|normal|world|mvp|wvp|^(u_?)?(m|v|p|mv|vp)$", re.IGNORECASE)
_LEGACY_MATRICES = {"gl_ModelViewMatrix": GL.GL_MODELVIEW, "gl_ProjectionMatrix": GL.GL_PROJECTION}
_BLOCKS = (
    (GL.GL_UNIFORM_BLOCK, GL.GL_UNIFORM, GL.GL_UNIFORM_BUFFER, GL.glUniformBlockBinding),
    (GL.GL_SHADER_STORAGE_BLOCK, GL.GL_BUFFER_VARIABLE, GL.GL_SHADER_STORAGE_BUFFER, GL.glShaderStorageBlockBinding),
)


class Uniforms:
    """The uniforms, textures and buffers of one program. Names that the driver optimised out are ignored."""

    def __init__(self, context, program, values):
        self._context, self._program = context, program
        self._values = dict(_flattened(values))
        self._plain, self._textures, self._blocks = {}, [], []
        GL.glUseProgram(program)
        self._set_all()

    def update(self, values):
        """Changes some values. A plain uniform costs one call to the driver."""
        for name, value in _flattened(values):
            self._values[name] = value
            if name in self._plain:
                _set(*self._plain[name], value)
            else:
                self._set_all()
                self.use()

    def use(self):
        GL.glUseProgram(self._program)
        for unit, texture in enumerate(self._textures):
            texture.use(unit)
        for target, binding, buffer in self._blocks:
            GL.glBindBufferBase(target, binding, buffer.glo)
        for name, mode in _LEGACY_MATRICES.items():
            GL.glMatrixMode(mode)
            GL.glLoadMatrixf(_column_major(self._values.get(name, np.eye(4)), VALUE_TYPES[GL.GL_FLOAT_MAT4]))

    def release_textures(self):
        while self._textures:
            self._textures.pop().release()

    def _set_all(self):
        self.release_textures()
        for index, name in resources(self._program, GL.GL_UNIFORM):
            wanted = (GL.GL_TYPE, GL.GL_LOCATION, GL.GL_ARRAY_SIZE)
            kind, location, length = properties(self._program, GL.GL_UNIFORM, index, *wanted)
            for element in _elements(name, length) if location >= 0 else ():
                self._set_one(element, kind, GL.glGetUniformLocation(self._program, element))
        self._blocks = []
        for interface, members, target, assign in _BLOCKS:
            for index, name in resources(self._program, interface):
                assign(self._program, index, index)
                self._blocks.append((target, index, self._context.buffer(self._pack(interface, members, index, name))))

    def _set_one(self, name, kind, location):
        if kind not in VALUE_TYPES:
            if (value := self._find(name)) is None:
                raise KeyError(f"no texture for the sampler {name!r}")
            GL.glUniform1i(location, len(self._textures))
            self._textures.append(NativeTexture(self._context, kind, value))
            return
        kind = VALUE_TYPES[kind]
        self._plain[name] = (location, kind)
        value = self._find(name, kind.size)
        if value is None and _is_camera_matrix(name, kind):
            initial = np.zeros(16, "f4")
            GL.glGetUniformfv(self._program, location, initial)
            value = None if initial.any() else np.eye(kind.rows)
        if value is not None:
            _set(location, kind, value)

    def _find(self, name, size=1):
        """The value of one element, given by itself or as part of a whole array."""
        if name in self._values:
            return self._values[name]
        element = re.fullmatch(r"(.+)\[(\d+)\]", name)
        if not element or (whole := self._find(element[1], size)) is None:
            return None
        if size > 1 and np.ndim(whole) == 1:
            whole = np.reshape(whole, (-1, size))
        return whole[int(element[2])] if int(element[2]) < len(whole) else None

    def _pack(self, interface, members, index, block):
        size, count = properties(self._program, interface, index, GL.GL_BUFFER_DATA_SIZE, GL.GL_NUM_ACTIVE_VARIABLES)
        if block in self._values:
            return _raw(self._values[block]).ljust(size, b"\0")
        memory, names = bytearray(size), dict(resources(self._program, members))
        for member in properties(self._program, interface, index, GL.GL_ACTIVE_VARIABLES, count=count):
            name = names[member].removeprefix(block.partition("[")[0] + ".")
            for offset, data in self._pack_member(members, member, block, name):
                memory.extend(bytes(max(0, offset + len(data) - len(memory))))
                memory[offset : offset + len(data)] = data
        return bytes(memory)

    def _pack_member(self, members, member, block, name):
        wanted = (GL.GL_TYPE, GL.GL_OFFSET, GL.GL_ARRAY_SIZE, GL.GL_ARRAY_STRIDE, GL.GL_MATRIX_STRIDE)
        kind, offset, length, stride, column_stride, row_major = properties(
            self._program, members, member, *wanted, GL.GL_IS_ROW_MAJOR
        )
        kind, outer = VALUE_TYPES[kind], [(name, offset)]
        # Of an array of structs in a storage buffer, the driver lists only the first.
        if members == GL.GL_BUFFER_VARIABLE and re.match(r"\w+\[0\].", name):
            wanted = (GL.GL_TOP_LEVEL_ARRAY_SIZE, GL.GL_TOP_LEVEL_ARRAY_STRIDE)
            count, step = properties(self._program, members, member, *wanted)
            outer = ((name.replace("[0]", f"[{i}]", 1), offset + i * step) for i in _counting(count))
        for outer_name, start in outer:
            for i, element in enumerate(_elements(outer_name, length)):
                value = self._find(f"{block}.{element}", kind.size)
                value = self._find(element, kind.size) if value is None else value
                if value is None and _is_camera_matrix(element, kind) and members == GL.GL_UNIFORM:
                    value = np.eye(kind.rows)
                if value is None and members == GL.GL_BUFFER_VARIABLE:
                    if i == 0:
                        return
                    break
                if value is not None:
                    columns = _column_major(value, kind).reshape(kind.columns, kind.rows)
                    yield start + i * stride, bytes(stride)  # an unsized array's length counts whole strides
                    for j, column in enumerate(columns.T if row_major else columns):
                        yield start + i * stride + j * column_stride, column.tobytes()


def _flattened(value, name=""):
    if isinstance(value, np.void):
        value = {field: value[field] for field in value.dtype.names}
    if isinstance(value, Mapping):
        for key, part in value.items():
            yield from _flattened(part, f"{name}.{key}" if name else key)
    elif isinstance(value, list | tuple | np.ndarray) and any(
        isinstance(part, Mapping | np.void) for part in _head(value)
    ):
        for i, part in enumerate(value):
            yield from _flattened(part, f"{name}[{i}]")
    else:
        yield name, value


def _head(sequence):
    return np.atleast_1d(sequence)[:1] if isinstance(sequence, np.ndarray) else sequence[:1]


def _counting(length):
    return range(length) if length else itertools.count()


def _elements(name, length):
    return (f"{name[:-3]}[{i}]" for i in _counting(length)) if name.endswith("[0]") else [name]


def _is_camera_matrix(name, kind):
    return kind.rows == kind.columns > 2 and _CAMERA_MATRIX.search(name)


def _raw(value):
    array = np.asarray(value)
    return array.astype({"f": "f4", "i": "i4", "u": "u4"}.get(array.dtype.kind, array.dtype)).tobytes()


def _column_major(value, kind):
    return np.asarray(value).astype(kind.dtype).ravel("F").reshape(kind.size)


def _set(location, kind, value):
    words = _column_major(value, kind)
    if kind.columns > 1:
        shape = f"{kind.columns}" if kind.rows == kind.columns else f"{kind.columns}x{kind.rows}"
        getattr(GL, f"glUniformMatrix{shape}fv")(location, 1, False, words)
    else:
        suffix = {"f4": "f", "i4": "i", "u4": "ui"}[kind.dtype]
        getattr(GL, f"glUniform{kind.rows}{suffix}v")(location, 1, words)
