"""The public types that follow the header member for member: enums, config classes and read-only results."""

import re

from ...model import Api, Struct, Variable
from .names import ENUMS, HAND_WRITTEN, SCALARS, enum_member, identifier, is_config, pascal, public, summary

_HIDDEN = ("struct_size", "reserved")
_ARRAYS = {("double", 3): "Double3", ("double", 4): "Double4"}
# The header marks a switch by starting its comment with what 1 or 0 stands for.
_SWITCH = re.compile(r"[01] (?!means)")


def block(body: list[str]) -> list[str]:
    body = body[:-1] if body and not body[-1] else body
    return ["{", *(f"    {line}" if line else "" for line in body), "}"]


def lines(api: Api) -> list[str]:
    result = [line for prefix in ENUMS for line in _enum(api, prefix)]
    for struct in api.structs:
        if struct.name not in HAND_WRITTEN:
            result += _config(struct) if is_config(struct) else _result(struct)
    return result


def _enum(api: Api, prefix: str) -> list[str]:
    name, doc = ENUMS[prefix]
    is_flags = name.endswith("Options")
    members = [*summary("Nothing else."), "None = 0,"] * is_flags
    if name == "FieldKind":
        members = [*summary("Worked out from the field's type."), "Auto = 0,"]
    for constant in api.constants:
        if constant.name.startswith(prefix):
            members += [*summary(constant.doc), f"{enum_member(constant.name, prefix)} = {constant.value},"]
    return [*summary(doc), *["[Flags]"] * is_flags, f"public enum {name}", *block(members), ""]


def _config(struct: Struct) -> list[str]:
    name = public(struct.name)
    members = [
        f"internal {struct.name} Raw;",
        "",
        *summary("Starts from the defaults."),
        f"public {name}() => Native.{name}Init(out Raw);",
        "",
    ]
    for member in _shown(struct):
        if member.type.pointer:
            members += [*_doc(member), f"public string? {pascal(member.name)} {{ get; set; }}", ""]
            continue
        type_name, getter, setter = _access(struct, member, "Raw")
        accessors = f"{{ get {{ {getter} }} set {{ {setter} }} }}"
        members += [*_doc(member), f"public {type_name} {pascal(member.name)} {accessors}", ""]
    return [*summary(struct.doc), f"public sealed unsafe class {name}", *block(members), ""]


def _result(struct: Struct) -> list[str]:
    name = public(struct.name)
    members = [
        "// The only field, so the library can write a span of these in place.",
        f"private readonly {struct.name} raw;",
        "",
        f"internal {name}(in {struct.name} raw) => this.raw = raw;",
        "",
    ]
    for member in _shown(struct):
        type_name, getter, _ = _access(struct, member, "raw")
        members += [*_doc(member), f"public {type_name} {pascal(member.name)} {{ get {{ {getter} }} }}", ""]
    shown = ", ".join(f"{pascal(member.name)} = {{{pascal(member.name)}}}" for member in _shown(struct))
    members += ["/// <inheritdoc/>", f'public override string ToString() => FormattableString.Invariant($"{shown}");']
    return [*summary(struct.doc), f"public readonly unsafe struct {name}", *block(members), ""]


def _shown(struct: Struct) -> list[Variable]:
    return [member for member in struct.members if member.name not in _HIDDEN]


def _is_switch(member: Variable) -> bool:
    return member.type.name == "uint32_t" and bool(_SWITCH.match(member.doc))


def _enum_of(struct: Struct, member: Variable) -> str | None:
    """The enum that the comment names, or else that of a sibling with the same last word, as for `other_mode`."""
    last_word = member.name.rpartition("_")[2]
    for each in (member, *(each for each in struct.members if each.name.endswith(f"_{last_word}"))):
        named = re.search(r"`(NR_\w+_)`\s+constant", each.doc)
        if member.type.name == "uint32_t" and named and named[1] in ENUMS:
            return ENUMS[named[1]][0]
    return None


def _access(struct: Struct, member: Variable, holder: str) -> tuple[str, str, str]:
    """A member's public type, and the statements that get and set it."""
    place, c_type = f"{holder}.{identifier(member.name)}", member.type
    if c_type.length:
        pin = f"fixed ({SCALARS[c_type.name]}* first = {place})"
        if c_type.name == "char":
            return "string", f"{pin} return Utf8Texts.Read(first);", ""
        array = _ARRAYS[c_type.name, c_type.length]
        return array, f"{pin} return *({array}*)first;", f"{pin} *({array}*)first = value;"
    if _is_switch(member):
        return "bool", f"return {place} != 0;", f"{place} = value ? 1u : 0u;"
    if enum := _enum_of(struct, member):
        return enum, f"return ({enum}){place};", f"{place} = (uint)value;"
    return SCALARS[c_type.name], f"return {place};", f"{place} = value;"


def _doc(member: Variable) -> list[str]:
    doc = member.doc or f"The {re.sub('_s$', ', in seconds', member.name).replace('_', ' ')}."
    if _is_switch(member):
        doc = re.sub(r"\b[01]\b(?!\.\d)", lambda match: "true" if match[0] == "1" else "false", doc)
    return summary(doc[0].upper() + doc[1:])
