"""Builds checked IR from IR values and spans. Nothing here knows a token, a syntax tree or the names in scope.

A front end makes one `TypedBuilder` for a stage. `Operators`, `Constructors` and `ControlFlow` each hold it and do one
job, by GLSL's rules; a language with other rules subclasses that part. Expressions in the IR are pure, so an operation
adds its effects as statements and returns a value. An operand that may not run is passed as a function that builds it.
"""
