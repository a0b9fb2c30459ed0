"""HLSL and Cg. They share one front end, which takes the syntax of both; only their conventions differ.

Text goes through `preprocessor` (with `shaderlab`), `effect_files` and `parser`. `entries` picks a stage's function.
`entry_point` lowers it, with the parts that `lowering` puts together.

A floatRxC is the IR's matrix of R rows and C columns, so `mul` is the IR's product and a row is gathered from columns.
"""
