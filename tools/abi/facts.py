"""The ABI as a table of facts, such as "constant NR_OK" -> "0", and the text of a baseline file."""

import re

from tools.bindgen.model import Callback, Constant, Handle, Signature, Struct, Type
from tools.bindgen.parse import parse

Facts = dict[str, str]

VERSION = "constant NR_ABI_VERSION"
_POINTER_SIZES = (8, 4)
_MACRO = re.compile(r"#define (NR_\w+)(\(.*(?:\\\n.*)*)")
_GROWABLE = re.compile(r"^growable!\((\w+), (\d+)(?: \+ (?:(\d+) \* )?(size_of::<usize>\(\)))?\);", re.MULTILINE)
_HEADING = """\
# Written by `make abi-baseline`; see docs/compatibility.md. Once released, this file never changes.
# Sizes and offsets are in bytes, with 64-bit and then 32-bit pointers.
"""


def of_header(header: str) -> Facts:
    facts = {f"macro {name}": " ".join(body.replace("\\", "").split()) for name, body in _MACRO.findall(header)}
    for item in parse(header).items:
        if isinstance(item, Constant):
            facts[f"constant {item.name}"] = str(item.value)
        elif isinstance(item, Handle):
            facts[f"handle {item.name}"] = "uint64_t id"
        elif isinstance(item, Struct):
            facts |= _struct(item)
        else:
            facts[f"{'callback' if isinstance(item, Callback) else 'function'} {item.name}"] = _signature(item)
    return facts


def first_sizes(rust: str) -> Facts:
    """The least size that the library accepts for each struct, in the form of that struct's fact."""
    return {
        f"struct {name}": ", ".join(
            str(int(fixed) + (int(count or 1) * size if usize else 0)) for size in _POINTER_SIZES
        )
        for name, fixed, count, usize in _GROWABLE.findall(rust)
    }


def sizes(fact: str) -> list[int]:
    """The sizes in a struct's fact, or the offsets in a member's."""
    return [int(number) for number in fact.rpartition(" at ")[2].split(", ")]


def to_text(facts: Facts) -> str:
    return _HEADING + "".join(f"{name}: {value}\n" for name, value in facts.items())


def from_text(text: str) -> Facts:
    return dict(line.split(": ", 1) for line in text.splitlines() if not line.startswith("#"))


def _struct(struct: Struct) -> Facts:
    layouts = [struct.layout(size) for size in _POINTER_SIZES]
    facts = {f"struct {struct.name}": ", ".join(str(layout.size) for layout in layouts)}
    for member in struct.members:
        offsets = ", ".join(str(layout.offsets[member.name]) for layout in layouts)
        facts[f"member {struct.name}.{member.name}"] = f"{_declaration(member.type)} at {offsets}"
    return facts


def _signature(signature: Signature) -> str:
    # With the names, since two parameters of one type could otherwise change places unseen.
    parameters = ", ".join(_declaration(parameter.type, parameter.name) for parameter in signature.parameters)
    return _declaration(signature.result, f"({parameters})")


def _declaration(of: Type, name: str = "") -> str:
    length = f"[{of.length}]" if of.length else ""
    return f"{'const ' * of.const}{of.name}{length} {'*' * of.pointer}{name}".rstrip()
