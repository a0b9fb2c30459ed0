"""The time of an effect."""

from __future__ import annotations


class Clock:
    """Follows the wall clock from its first frame, unless it is held. It only moves when a frame is drawn."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self.is_held = False
        self._origin: float | None = None

    def set(self, seconds: float | None) -> None:
        """Holds the clock at a time. None lets it run on from where it is."""
        self.is_held, self._origin = seconds is not None, None
        if seconds is not None:
            self.seconds = float(seconds)

    def tick(self, wall_seconds: float) -> None:
        if not self.is_held:
            if self._origin is None:
                self._origin = wall_seconds - self.seconds
            else:
                self.seconds = wall_seconds - self._origin
