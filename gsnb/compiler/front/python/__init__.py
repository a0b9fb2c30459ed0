"""Python functions as shaders.

The function's `ast` is interpreted while compiling. What is known by then stays a Python object, and the rest becomes
IR. Helpers are inlined, and tuples, lists and dataclasses are taken apart into their numbers, so none needs a type.

`sources`, `syntax` and `capture` take a function's `ast` and its globals. `values` has all that an expression can stand
for. `lowering` puts together the parts that walk the `ast`: `expressions`, `comparisons`, `attributes`, `statements`,
`loops` and `calls`. Those build on `arithmetic`, `division`, `integers` and `matrices` for numbers, and on `sequences`,
`slices`, `dicts`, `stores` and `arrays` for what holds them. `library` finds each function of Python and numpy in
`prelude`, `reductions` or one of the `*_functions`.

`paths` and `merging` follow the variables through branches and loops. `aliases`, `iterators` and `fills` refuse what
would then differ from Python. `uniforms`, `inputs`, `outputs`, `blends` and `patches` make the stage's interface, and
`stages` fits it to the program's other stages.
"""
