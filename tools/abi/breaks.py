"""What would stop a program that was built for an earlier ABI. Each function gives one message for each break."""

from collections.abc import Iterator

from .facts import VERSION, Facts, sizes


def in_header(baseline: Facts, current: Facts) -> Iterator[str]:
    """A member that is added anywhere but at the end moves the ones after it, so it shows as a change."""
    for name, old in baseline.items():
        new = current.get(name)
        if new is None:
            yield f"{name} was removed"
        elif new != old and not _has_grown(name, old, new):
            yield f"{name} changed from '{old}' to '{new}'"


def _has_grown(name: str, old: str, new: str) -> bool:
    may_grow = name == VERSION or name.startswith("struct ")
    return may_grow and all(after > before for before, after in zip(sizes(old), sizes(new), strict=True))


def in_exports(current: Facts, exports: set[str]) -> Iterator[str]:
    declared = {name.removeprefix("function ") for name in current if name.startswith("function ")}
    yield from (f"{name} is declared, but not exported" for name in sorted(declared - exports))
    yield from (f"{name} is exported, but not declared" for name in sorted(exports - declared))


def in_first_sizes(history: list[Facts], first_sizes: Facts) -> Iterator[str]:
    """The library must accept each struct at the size that it had in the oldest ABI in `history` that has it."""
    for name in filter(lambda name: name.startswith("struct "), history[-1]):
        oldest = next(facts[name] for facts in history if name in facts)
        if first_sizes.get(name) != oldest:
            yield f"{name} first had {oldest} bytes, but its growable! says {first_sizes.get(name, 'nothing')}"
