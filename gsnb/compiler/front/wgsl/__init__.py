"""WGSL, with a geometry stage added: `@geometry`, `emit` and `end_strip`.

Its lowering adds layers to the shared one: Operators < Places < Constructors < Invocations < Flow < Module < Interface.
"""
