"""The compute kernels of a plan.

Bind groups: 0 is the program's uniforms, 1 the input tables, 2 the job and its scratch space, 3 the output.
An *item* is one input primitive of one instance.
"""
