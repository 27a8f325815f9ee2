"""The header as it stands: constants, structs, delegates and imports, under their C names."""

from ...model import Api, Signature, Struct
from .names import identifier, raw_type
from .public import block


def lines(api: Api) -> list[str]:
    result = [line for struct in api.structs for line in _struct(api, struct)]
    for callback in api.callbacks:
        result += [
            "[UnmanagedFunctionPointer(CallingConvention.Cdecl)]",
            f"internal unsafe delegate {_signature(api, callback)};",
            "",
        ]
    members = [f"internal const {_type_of(each.value)} {each.name} = {each.value};" for each in api.constants]
    for function in api.functions:
        members += [
            "",
            "[DllImport(Library.FileName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]",
            f"internal static extern {_signature(api, function)};",
        ]
    return [*result, "internal static unsafe class Raw", *block(members)]


def _type_of(value: int) -> str:
    return "int" if value < 2**31 else "uint" if value < 2**32 else "ulong"


def _struct(api: Api, struct: Struct) -> list[str]:
    members = []
    for member in struct.members:
        declaration = f"{raw_type(api, member.type)} {identifier(member.name)}"
        length = member.type.length
        members.append(f"public fixed {declaration}[{length}];" if length else f"public {declaration};")
    return ["[StructLayout(LayoutKind.Sequential)]", f"internal unsafe struct {struct.name}", *block(members), ""]


def _signature(api: Api, signature: Signature) -> str:
    parameters = ", ".join(f"{raw_type(api, each.type)} {identifier(each.name)}" for each in signature.parameters)
    return f"{raw_type(api, signature.result)} {signature.name}({parameters})"
