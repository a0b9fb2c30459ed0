"""A figure's picture: its scene, camera, frames, messages and saved still."""
