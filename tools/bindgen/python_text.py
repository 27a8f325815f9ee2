"""What the Python emitters share: the frame of a generated module, and docstrings."""

import textwrap
from collections.abc import Iterable

FOLDER = "bindings/python/netreckon/_generated"


def module(summary: str, imports: str, blocks: Iterable[str], public: Iterable[str] = ()) -> str:
    head = [
        f'"""{summary} Generated from include/netreckon.h by `make generate`."""',
        "# fmt: off\n# ruff: noqa",
        imports,
    ]
    if names := sorted(public):
        head.append("__all__ = [\n" + "".join(f'    "{name}",\n' for name in names) + "]")
    return "\n\n".join(head) + "\n\n\n" + "\n\n\n".join(blocks) + "\n"


def docstring(text: str) -> list[str]:
    """The lines of a docstring in a class's body; none for no text."""
    return textwrap.wrap(f'"""{text}"""', 116, break_on_hyphens=False) if text else []


def block(opening: str, body: Iterable[str]) -> str:
    return opening + "\n" + textwrap.indent("\n".join(body), "    ")
