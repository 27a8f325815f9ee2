"""Fails if the crate's files import each other in a cycle, or a module imports one from a higher layer."""

import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

# A module may import from its own layer and those before it. docs/architecture.md has the same picture.
LAYERS = (
    ("error", "hash", "cpu", "memory", "validate"),
    ("schema",),
    ("wire", "time"),
    ("connection", "snapshot", "input", "rollback", "playback", "reckoning", "rewind", "link"),
    ("manifest", "event", "replicas", "typed_messages"),
    ("recording",),
    ("server", "client"),
    ("host", "transport"),
    ("ffi",),
)

USE = r"(?m)^ *(?:pub\S* )?use ([^;]+);"
INLINE_PATH = r"(?<![\w$:])(?<!use )(?<!in )((?:crate|super)(?:::\w+)+)"

Name = tuple[str, ...]


def paths_in(tree: str) -> Iterator[Name]:
    """The paths in a `use` tree, such as `a::{b, c::d}`."""
    while "{" in tree:
        tree = re.sub(
            r"([\w:]*)\{([^{}]*)\}",
            lambda match: ",".join(match[1] + item.strip() for item in match[2].split(",") if item.strip()),
            tree,
        )
    for path in tree.split(","):
        yield tuple(part for part in path.split()[0].split("::") if part != "self")


class Crate:
    def __init__(self, source: Path) -> None:
        self.code: dict[Name, str] = {}
        for file in sorted(source.rglob("*.rs")):
            module = file.relative_to(source).with_suffix("").parts
            if module[-1] not in ("lib", "tests", "testing"):
                # Tests may reach for anything.
                code = file.read_text(encoding="utf-8").split("#[cfg(test)]\nmod tests {")[0]
                self.code[module[:-1] if module[-1] == "mod" else module] = re.sub(r"//.*", "", code)

    def named_by(self, module: Name, pattern: str) -> Iterator[Name]:
        """The whole paths that the pattern finds in a module, where they lead into the crate."""
        for tree in re.findall(pattern, self.code[module]):
            for path in paths_in(tree):
                ups = path.count("super")
                whole = path[1:] if path[0] == "crate" else module[: len(module) - ups] + path[ups:]
                if ups or path[0] == "crate" or (*module, path[0]) in self.code:
                    yield whole

    def home_of(self, path: Name) -> Name:
        """The module that defines an item, whichever others pass it on."""
        module = next(path[:length] for length in range(len(path), 0, -1) if path[:length] in self.code)
        item = path[len(module) :][:1]
        passed_on = (source for source in self.named_by(module, USE) if source[-1:] == item)
        return next((self.home_of(source) for source in passed_on), module)

    def imports_of(self, module: Name) -> set[Name]:
        used = self.named_by(module, USE)
        inline = self.named_by(module, INLINE_PATH)
        return {self.home_of(path) for path in (*used, *inline)} - {module}


def faults(source: Path) -> Iterator[str]:
    crate = Crate(source)
    graph = {module: crate.imports_of(module) for module in crate.code}
    layer = {name: index for index, names in enumerate(LAYERS) for name in names}
    for module, imports in graph.items():
        if module[0] not in layer:
            yield f"{module[0]} is in no layer"
        for imported in sorted(imports):
            if layer.get(imported[0], 0) > layer.get(module[0], len(LAYERS)):
                yield f"{'::'.join(module)} imports {'::'.join(imported)}, from a higher layer"
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        yield "these import each other: " + " <- ".join("::".join(module) for module in error.args[1])


def main() -> int:
    found = list(faults(Path(sys.argv[1])))
    for fault in found:
        print(fault, file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
