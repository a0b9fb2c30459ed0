"""Functions and methods of lists, tuples and dicts."""

from __future__ import annotations

from typing import Any


def contains(items: Any, wanted: Any) -> Any:
    return any(item == wanted for item in items)


def extreme_by(items: Any, key: Any, is_least: Any) -> Any:
    best = items[0]
    for item in items:
        if key(item) < key(best) if is_least else key(item) > key(best):
            best = item
    return best


def in_order(iterable: Any, /, *, key: Any = None, reverse: Any = False) -> Any:
    """A bubble sort, which is stable, and whose comparisons are the same for all inputs."""
    pairs = [(item if key is None else key(item), item) for item in iterable]
    for end in tuple(range(len(pairs) - 1, 0, -1)):
        for at in tuple(range(end)):
            first, second = pairs[at], pairs[at + 1]
            is_wrong = first[0] < second[0] if reverse else second[0] < first[0]
            pairs[at], pairs[at + 1] = (second, first) if is_wrong else (first, second)
    return [item for _, item in pairs]


def mapped(function: Any, *iterables: Any) -> Any:
    return [function(*items) for items in zip(*iterables, strict=False)]


def count_method(items: Any, value: Any, /) -> Any:
    return sum(item == value for item in items)


def index_method(items: Any, value: Any, /) -> Any:
    for at, item in enumerate(items):
        if item == value:
            return at
    return -1


def reverse_method(items: Any, /) -> None:
    items[:] = items[::-1]


def sort_method(items: Any, /, *, key: Any = None, reverse: Any = False) -> None:
    items[:] = sorted(items, key=key, reverse=reverse)


def items_method(mapping: Any, /) -> Any:
    return [(key, mapping[key]) for key in mapping]


def keys_method(mapping: Any, /) -> Any:
    return list(mapping)


def values_method(mapping: Any, /) -> Any:
    return [mapping[key] for key in mapping]


def append_method(items: Any, item: Any, /) -> None:
    items[len(items) :] = (item,)


def extend_method(items: Any, iterable: Any, /) -> None:
    items[len(items) :] = iterable


def insert_method(items: Any, index: Any, item: Any, /) -> None:
    items[index:index] = (item,)


def pop_method(items: Any, index: Any = -1, /) -> Any:
    item, at = items[index], index % len(items)
    items[at : at + 1] = ()
    return item


def remove_method(items: Any, value: Any, /) -> None:
    items.pop(items.index(value))


def clear_method(items: Any, /) -> None:
    items[:] = ()
