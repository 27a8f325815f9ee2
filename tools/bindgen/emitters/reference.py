"""The C API reference."""

import itertools
import re
from collections.abc import Sequence

from ..model import Api, Callback, Constant, Function, Handle, Item, Struct, Type, Variable

_WIDTH = 110


def emit(api: Api) -> dict[str, str]:
    blocks = [
        "# C API reference",
        "<!-- Generated from include/netreckon.h by `make generate`. -->",
        "Everything that `netreckon.h` declares, in its order.",
        " · ".join(f"[{section.title}](#{section.title.lower().replace(' ', '-')})" for section in api.sections),
        "## Rules for every function",
        _table(("Topic", "Rule"), list(api.rules.items())),
    ]
    for section in api.sections:
        blocks.append(f"## {section.title}")
        constants = [item for item in section.items if isinstance(item, Constant)]
        for _, family in itertools.groupby(constants, key=_family):
            rows = [(f"`{each.name}`", str(each.value), _linked(api, each.doc)) for each in family]
            blocks.append(_table(("Constant", "Value", "Meaning"), rows))
        for item in section.items:
            blocks += _describe(api, item)
    return {"docs/c-api.md": "\n\n".join(filter(None, blocks)) + "\n"}


def _family(constant: Constant) -> str:
    """NR_KIND_F32 and NR_KIND_U8 share a table, and so do the one-word names."""
    words = constant.name.split("_")
    return words[1] if len(words) > 2 else ""


def _describe(api: Api, item: Item) -> list[str]:
    heading, doc = f"### {item.name}", _linked(api, item.doc)
    match item:
        case Handle():
            return [heading, f"Handle. {doc}"]
        case Struct():
            rows = [(f"`{_declaration(member)}`", _linked(api, member.doc)) for member in item.members]
            return [heading, doc, _table(("Member", "Meaning"), rows)]
        case Callback():
            return [heading, _prototype(f"typedef {_type(item.result)}(*{item.name})", item.parameters), doc]
        case Function():
            return [heading, _prototype(_type(item.result) + item.name, item.parameters), doc]
    return []


def _type(c_type: Type) -> str:
    return f"{'const ' * c_type.const}{c_type.name} {'*' * c_type.pointer}"


def _declaration(variable: Variable) -> str:
    return _type(variable.type) + variable.name + (f"[{variable.type.length}]" if variable.type.length else "")


def _prototype(start: str, parameters: tuple[Variable, ...]) -> str:
    lines = [f"{start}("]
    for declaration in [_declaration(parameter) for parameter in parameters] or ["void"]:
        if len(lines[-1]) + len(declaration) > _WIDTH:
            lines.append("    ")
        lines[-1] += f"{declaration}, "
    text = "\n".join(line.rstrip() for line in lines).removesuffix(",")
    return f"```h\n{text});\n```"


def _linked(api: Api, doc: str) -> str:
    doc = re.sub(r"`(nr_\w+)`", lambda name: f"[{name[0]}](#{name[1]})" if name[1] in api.by_name else name[0], doc)
    return re.sub(r"docs/([\w-]+\.md)", r"[\1](\1)", doc)


def _table(headings: tuple[str, ...], rows: Sequence[tuple[str, ...]]) -> str:
    lines = [headings, ("---",) * len(headings), *rows]
    return "\n".join(f"| {' | '.join(' '.join(cell.split()) for cell in line)} |" for line in lines)
