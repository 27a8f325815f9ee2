"""Builds the native library, and puts it in the wheel."""

import json
import os
import shutil
import subprocess
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class NativeLibrary(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        library = self._build()
        if version == "editable":
            # An editable install imports the package from the checkout.
            shutil.copy(library, Path(__file__).parent / "netreckon")
        else:
            build_data["force_include"][str(library)] = f"netreckon/{library.name}"
        # ctypes ties the wheel to a platform, but to no version of Python.
        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + sysconfig.get_platform().replace("-", "_").replace(".", "_")

    def _build(self) -> Path:
        cargo = shutil.which(os.environ.get("CARGO", "cargo"))
        if cargo is None:
            raise SystemExit("Building netreckon from source needs Rust, and cargo is not on PATH. See rustup.rs.")
        command = [cargo, "build", "--release", "--locked", "--message-format=json-render-diagnostics"]
        output = subprocess.run(command, cwd=self.root, check=True, stdout=subprocess.PIPE).stdout
        return next(
            Path(name)
            for message in map(json.loads, output.splitlines())
            if message["reason"] == "compiler-artifact" and message["target"]["name"] == "netreckon"
            for name in message["filenames"]
            if name.endswith((".so", ".dylib", ".dll"))
        )
