"""Choosing among signatures: the user's functions, built-in functions and operators all come here."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache

from gsnb.compiler.front.builder.conversions import Conversions
from gsnb.compiler.ir import builtins
from gsnb.compiler.ir.builtins import Signature
from gsnb.compiler.ir.nodes import Function
from gsnb.schedule.type_printers import TypePrinter
from gsnb.schedule.types import Type

_MOST_CANDIDATES_SHOWN = 4


def _rank(costs: Iterable[int | None]) -> tuple[int, int] | None:
    """Fewer conversions come first, and then cheaper ones."""
    count = total = 0
    for cost in costs:
        if cost is None:
            return None
        count, total = count + (cost > 0), total + cost
    return count, total


@lru_cache(maxsize=4096)
def best_builtin(row: str, arguments: tuple[Type, ...], conversions: Conversions) -> Signature | None:
    return best_signature(builtins.overloads(row), arguments, conversions)


def best_signature(
    signatures: Iterable[Signature], arguments: Sequence[Type], conversions: Conversions
) -> Signature | None:
    ranked = [
        (rank, signature)
        for signature in signatures
        if len(signature.parameters) == len(arguments)
        and (rank := _rank(map(conversions.cost, arguments, signature.parameters)))
    ]
    return min(ranked, key=lambda entry: entry[0])[1] if ranked else None


def best_functions(
    functions: Iterable[Function], arguments: Sequence[Type], conversions: Conversions
) -> list[Function]:
    """All that fit best. More than one means that the call is ambiguous."""

    def costs(function: Function) -> Iterable[int | None]:
        for parameter, argument in zip(function.parameters, arguments, strict=True):
            if parameter.direction != "out":
                yield conversions.cost(argument, parameter.type)
            if parameter.direction != "in":
                yield conversions.cost(parameter.type, argument)

    ranks = {f: rank for f in functions if len(f.parameters) == len(arguments) and (rank := _rank(costs(f)))}
    best = min(ranks.values(), default=None)
    return [function for function, rank in ranks.items() if rank == best]


def no_match(
    printer: TypePrinter, name: str, arguments: Sequence[Type], candidates: Iterable[Sequence[Type | str]]
) -> str:
    """The message for a call that fits nothing, with the nearest candidates."""

    def distance(parameters: Sequence[Type | str]) -> tuple[bool, int, int]:
        differs = [printer.name(p).split()[-1] != printer.name(a) for p, a in zip(parameters, arguments, strict=False)]
        return any(differs[:1]), abs(len(parameters) - len(arguments)), sum(differs)

    nearest = list(dict.fromkeys(printer.call(name, parameters) for parameters in sorted(candidates, key=distance)))
    more = len(nearest) - _MOST_CANDIDATES_SHOWN
    listed = ", ".join(nearest[:_MOST_CANDIDATES_SHOWN]) + (f" and {more} more" if more > 0 else "")
    return f"there is no {printer.call(name, arguments)}. There {'is' if len(nearest) == 1 else 'are'} {listed}."
