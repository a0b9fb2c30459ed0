"""From a syntax tree to typed IR, for any language.

The lowering is one class, built in layers that each add one job:
Context < Expressions < Calls < Declarations < Statements < Lowering.
A language subclasses Lowering, fills in the abstract methods of Context, and overrides what it does differently.
"""
