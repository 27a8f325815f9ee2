"""Writes the NuGet package and the Unity package to dist/, with every native library that has been built."""

import io
import json
import shutil
import tarfile
import uuid
from pathlib import Path, PurePosixPath

from .. import manual, notices
from . import generator
from .plugins import LIBRARY_NAMES, native_libraries, platform_data, platform_entry, unity_plugins
from .runtimes import BINDING, DOTNET, ROOT, VERSION, run

NUGET = ROOT / f"dist/Netreckon.{VERSION}.nupkg"
UNITY = ROOT / f"dist/com.netreckon.netreckon-{VERSION}.tgz"
_IMPORTERS = {
    ".cs": "MonoImporter",
    ".asmdef": "AssemblyDefinitionImporter",
    ".mat": "NativeFormatImporter",
    ".prefab": "PrefabImporter",
    ".shader": "ShaderImporter",
    ".xml": "TextScriptImporter",
    ".json": "PackageManifestImporter",
    ".md": "TextScriptImporter",
    ".txt": "TextScriptImporter",
}


def pack() -> None:
    NUGET.parent.mkdir(exist_ok=True)
    # Netreckon.csproj packs this folder.
    analyzer = generator.build(ROOT / "build/csharp/analyzers")
    _pack_nuget()
    _pack_unity(analyzer)
    print(f"{NUGET.name} holds {', '.join(native_libraries())}")
    print(f"{UNITY.name} holds {', '.join(unity_plugins())}")


def _pack_nuget() -> None:
    runtimes = ROOT / "build/csharp/runtimes"
    shutil.rmtree(runtimes, ignore_errors=True)
    for rid, library in native_libraries().items():
        (runtimes / rid / "native").mkdir(parents=True)
        shutil.copy(library, runtimes / rid / "native")
    shutil.rmtree(ROOT / "build/csharp/manual", ignore_errors=True)
    manual.write(ROOT / "build/csharp/manual")
    NUGET.unlink(missing_ok=True)
    run(DOTNET, "pack", BINDING / "Netreckon", "--no-build", "--configuration", "Release", "--output", NUGET.parent)


def _pack_unity(analyzer: Path) -> None:
    own, shared = BINDING / "Unity/Package", BINDING / "Netreckon"
    sources = {path.relative_to(own).as_posix(): path for path in own.rglob("*") if path.is_file()}
    sources |= {f"Runtime/{path.relative_to(shared).as_posix()}": path for path in shared.rglob("*.cs")}
    sources |= {f"Runtime/Plugins/{rid}/{path.name}": path for rid, path in unity_plugins().items()}
    # Beside the assembly definition, it runs for every assembly that refers to that one.
    sources |= {f"Runtime/{analyzer.name}": analyzer}
    sources |= {"LICENSE.md": ROOT / "LICENSE", "README.md": ROOT / "docs/packages/unity.md"}
    sources |= {notices.NAME: ROOT / notices.NAME}
    files = {name: path.read_bytes() for name, path in sources.items()}
    files |= {f"Documentation~/{name}": contents for name, contents in manual.files().items()}
    files["package.json"] = json.dumps(json.loads(files["package.json"]) | {"version": VERSION}, indent=2).encode()
    folders = {str(folder) for name in files for folder in PurePosixPath(name).parents} - {"."}
    # Unity skips what a folder ending in ~ holds, until a sample is imported from it.
    assets = [name for name in (*files, *folders) if not name.endswith("~") and not name.startswith("Documentation~")]
    files |= {f"{name}.meta": _meta(PurePosixPath(name), name in folders).encode() for name in assets}
    with tarfile.open(UNITY, "w:gz") as archive:
        for name, contents in sorted(files.items()):
            entry = tarfile.TarInfo(f"package/{name}")
            entry.size = len(contents)
            archive.addfile(entry, io.BytesIO(contents))


def _meta(path: PurePosixPath, is_folder: bool) -> str:
    # Scenes refer to a script by its GUID, which comes from its path: moving a component's file would break them.
    lines = ["fileFormatVersion: 2", f"guid: {uuid.uuid5(uuid.NAMESPACE_URL, f'netreckon:{path}').hex}"]
    lines += ["folderAsset: yes"] * is_folder
    is_analyzer = path.name == generator.FILE
    is_plugin = is_analyzer or path.name in LIBRARY_NAMES
    lines += ["labels:", "- RoslynAnalyzer"] * is_analyzer
    importer = "PluginImporter" if is_plugin else _IMPORTERS.get(path.suffix, "DefaultImporter")
    lines += [f"{importer}:", "  externalObjects: {}"]
    lines += ["  serializedVersion: 2"] * (importer in ("MonoImporter", "PluginImporter"))
    if is_analyzer:
        # Only the compiler loads it, so it is enabled nowhere.
        lines += ["  validateReferences: 0", "  platformData:", *platform_entry("Any:", False)]
        lines += platform_entry("Editor: Editor", False, "DefaultValueInitialized: true")
    elif is_plugin:
        lines += ["  platformData:", *platform_data(path.parent.name)]
    return "\n".join([*lines, "  userData:", "  assetBundleName:", "  assetBundleVariant:", ""])
