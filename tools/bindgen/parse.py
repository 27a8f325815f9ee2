"""Reads the plain C that the header keeps to. Anything else is an error, so no declaration is dropped in silence."""

import re
from collections.abc import Iterator

from .model import SCALAR_SIZES, Api, Callback, Constant, Function, Handle, Item, Section, Struct, Type, Variable

_SECTION = re.compile(r"/\* ===== (.+?) ===== \*/")
_DOC = re.compile(r"\s*(?:/\*\*(.*?)\*/\s*)?", re.DOTALL)
_CONSTANT = re.compile(r"#define (NR_\w+) (-?\d+)\n")
_STRUCT = re.compile(r"typedef struct \{(.*?)\n\} (\w+);", re.DOTALL)
_CALLBACK = re.compile(r"typedef ([\w *]+)\(\*(\w+)\)\(([^()]*)\);")
_FUNCTION = re.compile(r"([\w *]+?)\b(nr_\w+)\(([^()]*)\);")
_MEMBER = re.compile(r"([^;]+);")
_VARIABLE = re.compile(r"(const )?(\w+) (\*)?(\w+)(?:\[(\d+)\])?")
_RULE = re.compile(r"^ \* (\w+) {2,}(.*(?:\n \* {3,}.*)*)", re.MULTILINE)


def parse(header: str) -> Api:
    preamble, *parts = _SECTION.split(header[: header.rindex("#ifdef __cplusplus")])
    rules = {topic: " ".join(text.replace("\n *", " ").split()) for topic, text in _RULE.findall(preamble)}
    api = Api(rules, tuple(Section(title, _items(body)) for title, body in zip(parts[::2], parts[1::2], strict=True)))
    _check_types(api)
    return api


def _items(body: str) -> tuple[Item, ...]:
    return tuple(_item(doc, match) for doc, match in _scan(body, _CONSTANT, _STRUCT, _CALLBACK, _FUNCTION))


def _scan(text: str, *patterns: re.Pattern[str]) -> Iterator[tuple[str, re.Match[str]]]:
    """Gives each declaration in `text`, with the doc comment before it."""
    position = 0
    while (doc := _DOC.match(text, position)) and doc.end() < len(text):
        match = next(filter(None, (pattern.match(text, doc.end()) for pattern in patterns)), None)
        if not match:
            raise ValueError(f"cannot parse: {text[doc.end() :].splitlines()[0]}")
        lines = (re.sub(r"^\s*\* ?", "", line) for line in (doc[1] or "").splitlines())
        yield "\n".join(lines).strip(), match
        position = match.end()


def _item(doc: str, match: re.Match[str]) -> Item:
    if match.re is _CONSTANT:
        return Constant(match[1], int(match[2]), doc)
    if match.re is _STRUCT:
        members = tuple(_variable(member[1], member_doc) for member_doc, member in _scan(match[1], _MEMBER))
        is_handle = [(member.name, member.type) for member in members] == [("id", Type("uint64_t"))]
        return Handle(match[2], doc) if is_handle else Struct(match[2], members, doc)
    parameters = () if match[3] == "void" else tuple(_variable(text) for text in match[3].split(","))
    kind = Callback if match.re is _CALLBACK else Function
    return kind(match[2], _variable(match[1] + match[2]).type, parameters, doc)


def _variable(text: str, doc: str = "") -> Variable:
    match = _VARIABLE.fullmatch(" ".join(text.split()))
    if not match:
        raise ValueError(f"cannot parse: {text.strip()}")
    const, type_name, pointer, name, length = match.groups()
    return Variable(name, Type(type_name, bool(pointer), bool(const), int(length) if length else None), doc)


def _check_types(api: Api) -> None:
    by_value = {*SCALAR_SIZES, "size_t", *(handle.name for handle in api.handles)}
    by_pointer = by_value | {"void", *(struct.name for struct in api.structs)}
    as_parameter = by_value | {callback.name for callback in api.callbacks}
    uses = [(struct.name, struct.members, by_value) for struct in api.structs]
    uses += [(each.name, each.parameters, as_parameter) for each in (*api.callbacks, *api.functions)]
    for owner, variables, allowed in uses:
        for variable in variables:
            if variable.type.name not in (by_pointer if variable.type.pointer else allowed):
                raise ValueError(f"{owner}: the bindings cannot declare {variable.name}, a {variable.type.name}")
