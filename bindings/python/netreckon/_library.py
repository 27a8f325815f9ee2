"""Finds and loads the native library."""

import ctypes
import os
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ._generated.errors import Error

FILE_NAME = {"win32": "netreckon.dll", "darwin": "libnetreckon.dylib"}.get(sys.platform, "libnetreckon.so")
_ERRORS = {error.status: error for error in Error.__subclasses__()}


class _Library:
    """Holds only the functions that have been declared, so none is called with ctypes' guess at its signature."""

    def load(self, abi_version: int, signatures: Mapping[str, tuple[Any, list[Any]]]) -> None:
        path = Path(os.environ.get("NETRECKON_LIBRARY") or Path(__file__).parent).absolute()
        if path.is_dir():
            path /= FILE_NAME
        try:
            native = ctypes.CDLL(str(path))
        except OSError as error:
            raise ImportError(
                f"netreckon cannot load its native library: {error}. Install the wheel, "
                f"or set NETRECKON_LIBRARY to the folder that holds {FILE_NAME}."
            ) from None

        def declare(name: str) -> None:
            function = getattr(native, name, None)
            if function is None:
                raise ImportError(f"netreckon ABI mismatch: {path} has no {name}")
            function.restype, function.argtypes = signatures[name]
            setattr(self, name, function)

        declare("nr_abi_version")
        if (found := self.nr_abi_version()) < abi_version:
            raise ImportError(f"netreckon ABI mismatch: {path} has version {found}, but {abi_version} is needed")
        for name in signatures:
            declare(name)

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Callable[..., Any]: ...


library = _Library()


def checked(status: int) -> int:
    if status < 0:
        raise _ERRORS.get(status, Error)(library.nr_last_error().decode(errors="replace"))
    return status
