"""What the Godot addon registers with the engine, from the attributes in its Rust source as rustfmt lays that out."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from .surface import parameters

_ATTRIBUTES = r"((?:\s*#\[.*\]\n)+)"
_BODY = r" \{\n((?s:.*?))^\}"
# A script sees these as the engine's own types. They are Rust's way to give a default.
_SPELLINGS = {"OptionalDictionary": "VarDictionary", "OptionalArray": "AnyArray"}


def of_sources(paths: Iterable[Path]) -> Iterator[str]:
    source = re.sub(r"(?m)^\s*//.*\n", "", "\n".join(path.read_text(encoding="utf-8") for path in paths))
    values = {f"c::{name}": value for name, value in re.findall(r"pub const (\w+): \w+ = (-?\d+);", source)}
    for _, name, body in _items(source, "GodotConvert", r"pub enum (\w+)"):
        # A scene stores the number.
        for number, choice in enumerate(re.findall(r"\w+", re.sub(r"#\[.*\]", "", body))):
            values[f"{name}::{choice}"] = str(number)
            yield f"{name}.{choice}: is {number}"
    for attributes, name, body in _items(source, "GodotClass", r"pub struct (\w+)"):
        yield from _of_class(name, attributes, body)
    for _, name, body in _items(source, "godot_api", r"impl (\w+)"):
        yield from _of_members(name, body, values)
    yield from (f"script.{name}: called" for name in re.findall(r'const \w+: &str = "(_net_\w+)"', source))


def _items(source: str, attribute: str, head: str) -> list[tuple[str, str, str]]:
    return [item for item in re.findall(f"(?m){_ATTRIBUTES}{head}{_BODY}", source) if attribute in item[0]]


def _of_class(name: str, attributes: str, body: str) -> Iterator[str]:
    base = re.search(r"base = (\w+)", attributes)
    yield f"{name}: is a {base[1] if base else 'RefCounted'}"
    yield from [f"{name}: can be made"] * ("no_init" not in attributes)
    for marks, field, field_type in re.findall(rf"{_ATTRIBUTES}\s*(?:pub\S* )?(\w+): (.*),\n", body):
        if re.search(r"#\[(var|export)\b", marks):
            yield f"{name}.{field}: property {re.sub('PhantomVar<(.*)>', lambda found: found[1], field_type)}"
        if re.search(r"#\[export\b", marks):
            yield f"{name}.{field}: exported"


def _of_members(owner: str, body: str, values: dict[str, str]) -> Iterator[str]:
    for name, value in re.findall(r"#\[constant\]\s*const (\w+): \w+ = ([^; ]+)", body):
        yield f"{owner}.{name}: is {values.get(value) or int(value)}"
    for kind, options, name, head in re.findall(r"#\[(func|signal)(.*)\]\s*(?:pub\S* )?fn (\w+)\(([^{;]*)", body):
        declared, _, result = re.sub(r"#\[opt\(.*?\)\]", "?", head).rpartition(")")
        found = re.findall(r"(\?\s*)?(\w+): ([^,\n]+)", declared)
        taken = [(f"{key}: {_SPELLINGS.get(of, of)}", bool(mark)) for mark, key, of in found if of != "Gd<Self>"]
        words = f"{result.replace('->', '').strip() or 'void'} {parameters(taken)}"
        # The game's own function must match a signal or a virtual method, so neither may gain a parameter.
        if kind == "signal":
            yield f"{owner}.{name}: signal {parameters(taken)} exactly"
        elif "virtual" in options:
            yield f"{owner}._{name}: virtual {words} exactly"
        else:
            yield f"{owner}.{name}: func {words}"
