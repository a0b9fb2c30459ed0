"""WGSL, with a geometry stage added: `@geometry`, `emit` and `end_strip`."""
