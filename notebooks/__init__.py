"""The tutorials, installed as `gsnb.notebooks`."""
