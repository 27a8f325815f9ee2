"""The check of the bindings and samples fails on each kind of break, and passes additions.

A case is the words that the check must say, or None, then a source in which «old|new» marks each edit. In both, the
name Case gets the case's number, so that one run of a compiler reads them all.
"""

import contextlib
import io
import re
import sys
import tempfile
from pathlib import Path

from tools.abi import bindings, cpp, csharp, godot, python, samples, surface

PYTHON = [
    ("Case was removed", "class Case«|_renamed»: pass"),
    ("Case.f was removed", "class Case:\n def «f|g»(self): pass"),
    ("Case.f was removed", "class _Case:\n def «f|g»(self): pass\nclass Case(_Case): pass"),
    ("Case.__len__ was removed", "class Case:\n def «__len__|size»(self): pass"),
    ("Case.a was removed", "class Case:\n def __init__(self): self.b, self.«a|_a» = 1, 2"),
    ("Case.f changed from 'attribute'", "class Case:\n «@property\n |»def f(self): pass"),
    ("Case.f was removed: 'settable'", "class Case:\n f = property(len«, len|»)"),
    ("Case was removed: 'is a ValueError'", "class Case(«ValueError|Exception»): pass"),
    ("Case changed from 'def (a, b)' to 'def (b, a)'", "def Case(«a, b|b, a»): pass"),
    ("Case changed", "def Case(«a|ab»): pass"),
    ("Case changed", "def Case(a«=1|»): pass"),
    ("Case changed", "def Case(a«|, b»): pass"),
    ("Case changed", "def Case(a«|, *, b»): pass"),
    ("Case changed", "def Case(«|a=1, »b=1): pass"),
    ("Case changed", "def Case(a«|, /»): pass"),
    ("Case(a=) was removed", "def Case(*, «a|b»=1): pass"),
    ("Case(**) was removed", "def Case(«**settings|»): pass"),
    ("Case.A changed from 'is 1' to 'is 2'", "class Case(enum.IntEnum):\n A = «1|2»"),
    ("Case.status changed", "class Case:\n status: int = «1|2»"),
    ("Case.a was removed", "class Case(typing.TypedDict, total=False):\n «a|b»: int"),
    ("Case changed", "class Case(typing.TypedDict):\n a: int«|; b: int»"),
    ("Case.__init__ changed", "@dataclass\nclass Case:\n a: int«|; b: int»"),
    ("Case changed", "@dataclass\nclass Case:\n _raw = 0; «|b: int; »a: int"),
    ("Case changed from 'may be str'", "Case = int | «str|float» | None"),
    ("Case changed", "Case = typing.Annotated[float, «1|2»]"),
    (None, "def Case(a, b=«1|2, c=3», *, «|d=4, »e=5): pass"),
    (None, "class Case:\n def __init__(self, «a|b»): 'Not public.'"),
    (None, "class Case:\n def «_f|g»(self): pass"),
    (None, "class Case(enum.IntEnum):\n A = 1«|; B = 2»"),
    (None, "@dataclass\nclass Case:\n a: int = «1|2; b: int = 0»"),
    (None, "@dataclass\nclass Case:\n _raw = 0; a: int«|; b: int»"),
]

CSHARP = [
    ("Case was removed", "«public|internal» class Case {}"),
    ("Case changed from 'class'", "public «class|struct» Case {}"),
    ("Case was removed: 'open", "public «|sealed» class Case {}"),
    ("Case was removed: 'is a Exception'", "public class Case «: System.Exception|» {}"),
    ("Case`1 changed", "public class Case<T> «|where T : struct» {}"),
    ("Case.F was removed", "public class Case { «protected|private» void F() {} }"),
    ("Case.F was removed", "public class Case { public void F() {} «public void F(int a) {}|» }"),
    (
        "Case.F changed from 'Void (Int32 a) final' to 'Void (Int64 a) final'",
        "public class Case { public void F(«int|long» a) {} }",
    ),
    ("Case.F changed", "public class Case { public void F(int «a|b») {} }"),
    ("Case.F changed", "public class Case { public void F(«in|ref» int a) {} }"),
    ("Case.F changed", "public class Case { public void F(int a «= 1|») {} }"),
    ("Case.F changed", "public class Case { public void F(int a«|, int b») {} }"),
    ("Case.F changed", "public class Case { public void F(int a«|, int b = 1») {} }"),
    ("Case.F changed", "public class Case { public static void F(«|int a = 1») {} }"),
    ("Case..ctor changed", "public class Case { public Case(int a = 1«|, int b = 2») {} }"),
    ("Case.F changed", "public class Case { public «int|long» F() => 0; }"),
    ("Case.F changed", "public class Case { public (int «A|C», int B) F() => default; }"),
    ("Case.F changed", "public class Case { public «|static» void F() {} }"),
    ("Case.F changed", "public class Case { public virtual void F(«|int a = 1») {} }"),
    ("Case.Invoke changed", "public delegate void Case(«|int a = 1»);"),
    ("Case.set_P was removed", "public class Case { public int P { get; «set;|» } }"),
    ("Case.set_P changed", "public class Case { public int P { get; «set|init»; } }"),
    ("Case.X changed", "public struct Case { public «|readonly» int X; }"),
    ("Case.A changed from 'const 1 Case' to 'const 2 Case'", "public enum Case { A = «1|2» }"),
    ("Case changed", "public interface Case { void F(); «|void G();» }"),
    ("Case changed", "public interface Case { void F(); «|void F(int a);» }"),
    ("Case.G was removed", "public interface Case { void F(); «void G();|» }"),
    (None, "public abstract class Case { private protected «abstract void F();|virtual void F() {}» }"),
    (None, "public class Case { public void F(int a = «1|2») {} «|public void F(int a, int b) {}» }"),
    (None, "public class Case { public void F() {} «internal int X;|public void F(int a) {}» }"),
    (None, "public enum Case { A«|, B» }"),
]

CPP = [
    ("Case was removed", "class Case«|_renamed» {};"),
    ("Case changed", "struct Case «: Base|» {};"),
    ("Case changed", "template <class T«|, class U»> struct Case {};"),
    ("Case changed", "using Case = «int|long»;"),
    ("Case::f was removed", "class Case { «public:|» void f() {} };"),
    ("Case::f was removed", "struct Case { void f() {} «void f(int a) {}|» };"),
    ("Case::f changed", "struct Case { void f() «const|» {} };"),
    ("Case changed from 'function int (int a)' to 'function long (int a)'", "«int|long» Case(int a) {}"),
    ("Case changed", "void Case(«int a, int b|int b, int a») {}"),
    ("Case changed", "void Case(int a «= 1|») {}"),
    ("Case changed", "void Case(int a«|, Pair<int, int> b») {}"),
    ("Case changed from 'holds", "struct Case { «|int b;» int a; };"),
    ("Case::a was removed", "enum class Case { «a|b» };"),
    ("Case changed", "template <class T> struct Case<T, «std::void_t<T::A>|detail::Void<T::B>»> {};"),
    (None, "template <class T> struct Case<T, «std::void_t|detail::Void»<T::A>> {};"),
    (None, "void Case(int a = «1|2, Pair<int, int> b = {1, 2}») {}"),
    (None, "struct Case { int a; «|int b;» private: struct Hidden { int «c|d»; }; };"),
    (None, "namespace detail { void Case(«int a|») {} }"),
]


def godot_class(fields="", items=""):
    declaration = f"#[derive(GodotClass)]\n#[class(init)]\npub struct Case {{\n{fields}\n}}"
    return f"{declaration}\n#[godot_api]\nimpl Case {{\n{items}\n}}"


GODOT_ENUM = "\n#[derive(GodotConvert, Export)]\npub enum CaseMode {\n#[default]\n%s,\n}"
GODOT = [
    ("Case was removed", "#[derive(GodotClass)]\n#[class(init, base = Node)]\npub struct Case«|Renamed» {\n}"),
    ("Case changed from 'is a Node'", "#[derive(GodotClass)]\n#[class(base = «Node|Resource»)]\npub struct Case {\n}"),
    ("'can be made'", "#[derive(GodotClass)]\n#[class(«init|no_init»)]\npub struct Case {\n}"),
    ("Case.a was removed", godot_class("«#[export]|»\npub a: f64,")),
    ("Case.a changed from 'property f64' to 'property bool'", godot_class("#[var(set)]\na: «f64|bool»,")),
    ("Case.a was removed: 'exported'", godot_class("#[«export|var»]\na: f64,")),
    ("CaseMode.A changed from 'is 0' to 'is 1'", GODOT_ENUM % "«A, B|B, A»"),
    ("Case.A changed", godot_class(items="#[constant]\nconst A: i64 = CaseMode::«A|B» as i64;") + GODOT_ENUM % "A, B"),
    (
        "Case.A changed from 'is 1' to 'is 3'",
        godot_class(items="#[constant]\nconst A: u32 = c::REVEAL_«PUBLIC|OWNER»;"),
    ),
    ("Case.f was removed", godot_class(items="«#[func]|»\nfn f(&self) {}")),
    ("Case.f changed", godot_class(items="#[func]\nfn f(&self) -> «bool|i64» {}")),
    ("Case.f changed", godot_class(items="#[func]\nfn f(&self, «a: i64, b: i64|b: i64, a: i64») {}")),
    ("Case.f changed", godot_class(items="#[func]\nfn f(&self, «#[opt(default = A::b())]|» a: i64) {}")),
    ("Case.f changed", godot_class(items="#[func]\nfn f(&self«|, a: i64») {}")),
    ("Case._f changed", godot_class(items="#[func(virtual)]\nfn f(&self«|, #[opt(default = 0)] a: i64») {}")),
    ("Case.f changed", godot_class(items="#[signal]\nfn f(a: i64«|, b: i64»);")),
    ("script._net_Case was removed", 'pub const STEP: &str = "_net_«Case|other»";'),
    (None, godot_class(items="#[func]\nfn f(&self«|, #[opt(default = 0)] a: i64») {}")),
    (None, godot_class(items="#[func«|(gd_self)»]\nfn f(«&self|mut this: Gd<Self>», a: i64) {}")),
    (None, godot_class("/// «Old|New»\n#[export]\n#[init(val = «1|2»)]\na: u32,\npub «b|c»: u32,")),
    (None, GODOT_ENUM % "A«|, B»"),
]

# The source of a sample is its help.
SAMPLES = [
    ("Case --link was removed", "usage: Case [--«link|network» NAME]"),
    ("Case --link was removed", "usage: Case [flags]\n«  --link NAME\n|»  --trace in place of --link"),
    ("Case --link was removed", "usage: Case [-h]\n            [--«link|network» NAME]"),
    ("Case --link poor was removed", "usage: Case [--link {good,«poor|bad»}]"),
    ("Case client was removed", "usage: Case {server,«client|bot»}"),
    ("Case changed from 'needs (PORT)' to 'needs (PORT, SECONDS)'", "usage: Case PORT«| SECONDS»"),
    ("Case changed", "usage: Case «[--port N]|--port N»"),
    (None, "usage: Case PORT [--link {good,poor«|,bad»}]«| [--seed N] [FILE]»"),
]


def read_python(folder, sources):
    imports = "import enum, typing\nfrom dataclasses import dataclass\n"
    (folder / "game.py").write_text(imports + "\n".join(sources), encoding="utf-8")
    sys.path.insert(0, str(folder))
    sys.modules.pop("game", None)
    return python.of_package("game")


def read_csharp(folder, sources):
    (folder / "Game.cs").write_text("\n".join(sources), encoding="utf-8")
    return csharp.of_sources([folder / "Game.cs"])


def read_cpp(folder, sources):
    (folder / "game.hpp").write_text("\n".join(sources), encoding="utf-8")
    return cpp.of_headers([folder / "game.hpp"])


def read_godot(folder, sources):
    (folder / "game.rs").write_text("\n".join(sources), encoding="utf-8")
    return godot.of_sources([folder / "game.rs", Path("bindings/godot/src/ffi/c.rs")])


def read_samples(_, sources):
    for text in sources:
        yield from samples.of_command(text.split()[1], "sh", "-c", 'echo "$0"', text)


def failures(read, cases):
    def version(side):
        sources = [re.sub("(?s)«(.*?)\\|(.*?)»", side, source) for _, source in cases]
        with tempfile.TemporaryDirectory() as name:
            return set(read(Path(name), [text.replace("Case", f"Case{n}x") for n, text in enumerate(sources)]))

    before, after, said = version(r"\1"), version(r"\2"), io.StringIO()
    with tempfile.TemporaryDirectory() as name, contextlib.redirect_stderr(said), contextlib.redirect_stdout(said):
        assert not bindings.keeps_baselines(Path(name), before), "no baseline passes"
        Path(name, "1.txt").write_text(surface.to_text(before), encoding="utf-8")
        assert bindings.keeps_baselines(Path(name), before), said.getvalue()
        # A later baseline does not excuse a break of an earlier one.
        Path(name, "2.txt").write_text(surface.to_text(after), encoding="utf-8")
        assert not bindings.keeps_baselines(Path(name), after), "the breaks pass"
    for n, (words, source) in enumerate(cases):
        about = "".join(re.findall(f".*Case{n}x.*\n", said.getvalue())).replace(f"Case{n}x", "Case")
        if (words not in about) if words else about:
            yield f"Expected {words!r} for {source!r}, but got:\n{about}"


def main():
    suites = (
        (read_python, PYTHON),
        (read_csharp, CSHARP),
        (read_cpp, CPP),
        (read_godot, GODOT),
        (read_samples, SAMPLES),
    )
    failed = [message for read, cases in suites for message in failures(read, cases)]
    for message in failed:
        print(message, file=sys.stderr)
    print(f"API check: {sum(len(cases) for _, cases in suites) - len(failed)} passed, {len(failed)} failed")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
