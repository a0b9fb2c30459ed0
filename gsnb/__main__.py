"""`python -m gsnb` is the `gsnb` command."""

from gsnb.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
