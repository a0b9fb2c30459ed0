"""The bundled shaders, installed as `gsnb.shaders`."""
