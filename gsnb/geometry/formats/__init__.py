"""Reading and writing each mesh format. A reader gives `Part`s, and a writer yields the bytes of a `PlainMesh`."""
