"""The parts that lower one Python stage, and the way from a fault to the user's line."""

from __future__ import annotations

import ast
from collections.abc import Hashable
from dataclasses import dataclass, field

from gsnb.compiler.front.builder.constructors import Constructors
from gsnb.compiler.front.builder.sequencer import Sequencer
from gsnb.compiler.front.builder.typed import TypedBuilder
from gsnb.compiler.front.python.aliases import Aliases
from gsnb.compiler.front.python.arithmetic import Arithmetic
from gsnb.compiler.front.python.array_functions import ArrayFunctions
from gsnb.compiler.front.python.arrays import Arrays
from gsnb.compiler.front.python.attributes import Attributes
from gsnb.compiler.front.python.blends import Blends
from gsnb.compiler.front.python.calls import Calls
from gsnb.compiler.front.python.capture import Definition
from gsnb.compiler.front.python.comparisons import Comparisons
from gsnb.compiler.front.python.conversions import PYTHON_CONVERSIONS
from gsnb.compiler.front.python.dicts import Dicts
from gsnb.compiler.front.python.division import Division
from gsnb.compiler.front.python.expressions import Expressions
from gsnb.compiler.front.python.fills import Fills
from gsnb.compiler.front.python.formats import DataFormats
from gsnb.compiler.front.python.function import PythonStage
from gsnb.compiler.front.python.includes import Includes
from gsnb.compiler.front.python.inputs import Inputs
from gsnb.compiler.front.python.integers import Integers
from gsnb.compiler.front.python.iterators import Iterators
from gsnb.compiler.front.python.layouts import Surroundings
from gsnb.compiler.front.python.library import Library
from gsnb.compiler.front.python.loops import Loops
from gsnb.compiler.front.python.marking import Marker
from gsnb.compiler.front.python.matrices import Matrices
from gsnb.compiler.front.python.number_functions import NumberFunctions
from gsnb.compiler.front.python.outputs import Outputs
from gsnb.compiler.front.python.part import Restart
from gsnb.compiler.front.python.patches import Patches
from gsnb.compiler.front.python.paths import Paths, UnboundError
from gsnb.compiler.front.python.reductions import Reductions
from gsnb.compiler.front.python.sequence_functions import SequenceFunctions
from gsnb.compiler.front.python.sequences import Sequences
from gsnb.compiler.front.python.slices import Slices
from gsnb.compiler.front.python.statements import Statements
from gsnb.compiler.front.python.stores import Stores
from gsnb.compiler.front.python.uniforms import Uniforms
from gsnb.compiler.front.python.values import Frame
from gsnb.compiler.front.source_options import SourceOptions
from gsnb.compiler.ir.nodes import Function
from gsnb.compiler.ir.shader import Shader
from gsnb.errors import ShaderError, Span
from gsnb.schedule.stages import TessellationLayout
from gsnb.schedule.type_printers import TYPE_PRINTERS
from gsnb.schedule.types import Sampler, Type


@dataclass(slots=True)
class Hindsight:
    """What a later line tells about an earlier one. Each new fact starts the lowering again."""

    outputs: dict[str, Type] = field(default_factory=dict)
    samplers: dict[str, Sampler] = field(default_factory=dict)  # of the arrays that are sampled
    long_lists: dict[ast.AST, Type] = field(default_factory=dict)  # those kept in memory, with their items' type
    whole: set[Hashable] = field(default_factory=set)  # the ints that must not be taken for floats
    unrolled: dict[ast.AST, bool] = field(default_factory=dict)  # the loops to write out, or that cannot be
    control_points: int = 0  # that a control stage emits
    needs_constants: bool = False  # whether what only some paths assign must stay a constant, even for the debugger


class PythonLowering:
    """An error needs no span. `node` and `stack` stay as they were when it was raised, and so give it its place."""

    def __init__(self, stage: PythonStage, around: Surroundings, formats: DataFormats, hindsight: Hindsight) -> None:
        self.stage, self.around, self.formats, self.hindsight = stage, around, formats, hindsight
        self.builder = TypedBuilder(stage.stage, TYPE_PRINTERS["python"], PYTHON_CONVERSIONS, Sequencer())
        self.node: ast.AST = stage.definition.node
        self.stack: list[Frame] = []
        self.constructors = Constructors(self.builder)
        self.paths = Paths(self)
        self.aliases = Aliases(self)
        self.iterators = Iterators(self)
        self.fills = Fills(self)
        self.division = Division(self)
        self.reductions = Reductions(self)
        self.stores = Stores(self)
        self.arithmetic = Arithmetic(self)
        self.integers = Integers(self)
        self.matrices = Matrices(self)
        self.blends = Blends(self)
        self.sequences = Sequences(self)
        self.slices = Slices(self)
        self.dicts = Dicts(self)
        self.loops = Loops(self)
        self.arrays = Arrays(self)
        self.expressions = Expressions(self)
        self.comparisons = Comparisons(self)
        self.statements = Statements(self)
        self.calls = Calls(self)
        self.library = Library(self)
        self.number_functions = NumberFunctions(self)
        self.sequence_functions = SequenceFunctions(self)
        self.array_functions = ArrayFunctions(self)
        self.attributes = Attributes(self)
        self.includes = Includes(self)
        self.uniforms = Uniforms(self)
        self.marker = Marker(self)
        self.inputs = Inputs(self)
        self.outputs = Outputs(self)
        self.patches = Patches(self)

    def lower(self, options: SourceOptions) -> Shader:
        stage, span = self.stage, self.span
        layout = stage.layout.settled(options, span) if stage.stage == "geometry" else None
        given = [each.arg for each in stage.parameters[: stage.given_count]]
        arguments = dict(zip(given, self.inputs.arguments(), strict=True)) | self.uniforms.parameters()
        self.outputs.finish(self.calls.inline(stage.definition, None, arguments))
        entry = Function(stage.definition.name, (), None, self.paths.finished(), span)
        variables, arrays = tuple(self.builder.variables), self.uniforms.default_arrays
        cut = stage.tessellation.settled() if stage.tessellation else None
        if stage.stage == "tess_control":
            cut = TessellationLayout(vertices=self.hindsight.control_points or None)
        return Shader(
            stage.stage, "python", stage.text, entry, variables, layout, default_arrays=arrays, tessellation=cut
        )

    @property
    def watches_unset(self) -> bool:
        return self.builder.leaves_marks and not self.hindsight.needs_constants

    @property
    def span(self) -> Span:
        """Of the node that is being lowered, or of the user's call that led to it."""
        definition, node = self._places()[0]
        return definition.source.span(node, self.stage.stage)

    def located(self, error: ShaderError) -> ShaderError:
        spans = [definition.source.span(node, self.stage.stage) for definition, node in self._places()]
        return type(error)(error.message, spans[0], calls=spans[1:])

    def _places(self) -> list[tuple[Definition, ast.AST]]:
        """The user's functions that are being lowered, the innermost first, each with the node that it has reached."""
        places, node = [], self.node
        for frame in reversed(self.stack):
            if frame.call:  # a comprehension has none
                if not frame.definition.is_prelude:
                    places.append((frame.definition, node))
                node = frame.call
        return places or [(self.stage.definition, node)]


def compile_python(
    stage: PythonStage, around: Surroundings, options: SourceOptions, formats: DataFormats, hindsight: Hindsight
) -> Shader:
    """Lowers the stage again after each `Restart`, and after each error that writing out a loop may cure."""
    first_error = None
    while True:
        lowering = PythonLowering(stage, around, formats, hindsight)
        try:
            return lowering.lower(options)
        except Restart:
            continue
        except RecursionError:
            raise lowering.located(ShaderError("the shader nests too deeply here.")) from None
        except ShaderError as error:
            located = error if isinstance(error, UnboundError) and error.span else lowering.located(error)
            first_error = first_error or located
            is_too_long = lowering.expressions.is_too_long  # which writing loops out may have made it
            if is_too_long or not lowering.loops.unroll_one():
                if not lowering.watches_unset:
                    raise (first_error if is_too_long else located) from None
                hindsight.needs_constants = True
                hindsight.unrolled.clear()
