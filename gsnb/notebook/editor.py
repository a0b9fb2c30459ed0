"""An editor for an effect's shaders that recompiles as the user types."""

from __future__ import annotations

from typing import Any

import anywidget
import traitlets

from gsnb.errors import DataError, Error, ShaderError, suggestion
from gsnb.notebook.assets import asset
from gsnb.notebook.figure import Figure
from gsnb.scene.effect import Effect

_STAGES = ("geometry", "vertex", "fragment")


class Editor(anywidget.AnyWidget):
    """`sources` maps each stage to its text. Text that does not compile leaves the effect as it was."""

    sources = traitlets.Dict(traitlets.Unicode()).tag(sync=True)
    fault = traitlets.Dict().tag(sync=True)

    def __init__(self, effect: Effect, figure: Figure) -> None:
        self._esm, self._css = asset("editor.js"), asset("editor.css")
        self.effect, self._figure = effect, figure
        sources = {stage: text for stage in _STAGES if (text := effect.program.sources.get(stage))}
        super().__init__(sources=sources, layout={"height": f"{max(figure.stage.size[1] * 3 // 4, 260)}px"})
        self.observe(self._edited, "sources")

    def edit(self, **sources: str) -> None:
        """Replaces the text of some stages, as typing would: `editor.edit(geometry=text)`."""
        for stage in sources.keys() - _STAGES:
            raise DataError(f"'{stage}' is not a shader stage.{suggestion(stage, _STAGES)}")
        self.sources = self.sources | sources

    def _edited(self, _change: Any) -> None:
        if self._figure.canvas.attached:
            self._figure.pacer.soon(self._figure.guard(self._recompile))
        else:
            self._recompile()

    def _recompile(self) -> None:
        program = self.effect.program
        changed = {stage: text for stage, text in self.sources.items() if text != program.sources.get(stage)}
        try:
            if changed:
                self.effect.program = program.replace(**changed)
        except Error as error:
            span = error.span if isinstance(error, ShaderError) else None
            place = {"stage": span.stage, "line": span.line} if span and not span.file else {}
            self.fault = {"text": str(error), **place}
            if self._figure.unattended:
                raise
        else:
            self.fault = {}
            self._figure.request_draw()
