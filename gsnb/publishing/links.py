"""Makes the links and images in a notebook's HTML work from its page."""

from __future__ import annotations

import mimetypes
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from gsnb.web.data_urls import data_url

_MEDIA = ("image/", "video/", "audio/")
# The attributes by which a browser loads something unasked, and the elements that have each.
_LOADED = {"src": "[src]", "poster": "video[poster]", "data": "object[data]", "href": "link[href], image[href]"}


def mend_links(
    soup: Any, folder: Path, attachments: Mapping[str, Mapping[str, str]], link_to: Callable[[Path], str | None]
) -> list[str]:
    """Returns a note on each that it cannot mend. `link_to` gives the address of a notebook's page, if it has one."""
    notes = []
    for anchor in soup.select("a[href]"):
        if name := _local_file(anchor["href"]):
            if (address := link_to((folder / name).resolve())) is None:
                notes.append(f"A link leads to {name}, which is not among the pages.")
            else:
                anchor["href"] = address + "".join(anchor["href"].partition("#")[1:])
    loaded = [(element, attribute) for attribute, selector in _LOADED.items() for element in soup.select(selector)]
    for element, attribute in loaded:
        source = element[attribute]
        if source.startswith("attachment:"):
            bundle = attachments.get(unquote(source.partition(":")[2]), {})
            embedded = next((f"data:{kind};base64,{data}" for kind, data in bundle.items()), None)
        elif name := _local_file(source):
            embedded = _embedded(folder / name)
        else:
            if source.startswith(("http:", "https:", "//")):
                notes.append(f"{source} is loaded from the network.")
            continue
        if embedded is None:
            notes.append(f"{source} is left out: there is no such image, film or sound.")
            del element[attribute]
        else:
            element[attribute] = embedded
    return notes


def _local_file(address: str) -> str | None:
    try:
        parts = urlsplit(address)
    except ValueError:
        return None
    return None if parts.scheme or parts.netloc else unquote(parts.path)


def _embedded(file: Path) -> str | None:
    """Only media, so that no other file of the author's gets into a page unseen."""
    kind = "image/webp" if file.suffix.lower() == ".webp" else mimetypes.guess_type(file)[0]  # known from Python 3.13
    if not (kind and kind.startswith(_MEDIA) and file.is_file()):
        return None
    return data_url(kind, file.read_bytes())
