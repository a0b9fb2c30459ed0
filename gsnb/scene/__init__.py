"""Programs as objects in pygfx scenes."""

from gsnb.scene.effect import Effect
from gsnb.scene.fragment import FragmentMaterial
from gsnb.scene.frame import Frame
from gsnb.scene.surface_look import SurfaceMaterial

__all__ = ["Effect", "FragmentMaterial", "Frame", "SurfaceMaterial"]
