"""A showcase of each effect, for the gallery, the benchmark and the pictures in the manual."""

from gsnb.effects.examples import lines, meshes, points, surfaces
from gsnb.effects.examples.example import Example

EXAMPLES = {example.name: example for module in (surfaces, lines, points, meshes) for example in module.EXAMPLES}

__all__ = ["EXAMPLES", "Example"]
