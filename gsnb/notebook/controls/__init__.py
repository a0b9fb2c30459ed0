"""The sliders and buttons around a picture."""
