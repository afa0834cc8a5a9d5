"""The libraries export all that the public headers declare, and nothing of Kiln's internals.

Usage: exports_test.py CLANG NM INCLUDE_FOLDER LIBRARY...
"""

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Node = dict[str, Any]

# With extern "C" blocks. Templates are left out: their instances are named only in the library.
SCOPES = {"NamespaceDecl", "LinkageSpecDecl", "CXXRecordDecl", "FriendDecl"}
FUNCTIONS = {"FunctionDecl", "CXXMethodDecl", "CXXConstructorDecl", "CXXDestructorDecl", "CXXConversionDecl"}
OURS = re.compile(r"af_|afcu_|kiln_|_ZNK?(2af|4afcu|4kiln)")
# No header names these: the templates' instances, the exceptions' tables, and what ArrayFire too only exports.
UNDECLARED = re.compile(r"^_ZNK?(2af|4kiln)\w*I\w+E|^_ZT.N(2af9exception|4kiln3mpi5Error)E|etMaxJitLen|et_max_jit_len")
INTERNAL = re.compile(r"4kiln(4core|3ops|3api|6scalar)")
MPI = "4kiln3mpi"


def output_of(*command: str, text: str = "") -> str:
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


def syntax_trees(clang: str, include: Path, with_mpi: bool) -> Iterator[Node]:
    headers = [header for header in sorted(include.rglob("*.h*")) if with_mpi or header.name != "mpi.h"]
    source = "".join(f"#include <{header.relative_to(include)}>\n" for header in headers)
    command = [clang, "-xc++", "-std=c++20", "-fsyntax-only", "-w", f"-I{include}", "-DAF_DEFINE_CUDA_TYPES", "-"]
    for name in ("af", "kiln"):
        dump = output_of(*command, "-Xclang", "-ast-dump=json", "-Xclang", f"-ast-dump-filter={name}", text=source)
        yield from json.loads("[" + dump.replace("\n}\n{", "\n},{") + "]")


def declarations(node: Node) -> Iterator[Node]:
    if node["kind"] in SCOPES:
        for child in node.get("inner", []):
            yield from declarations(child)
    elif node["kind"] in FUNCTIONS or node["kind"] == "VarDecl":
        yield node


def is_definition(node: Node) -> bool:
    if node["kind"] == "VarDecl":
        return "init" in node or "storageClass" not in node
    marks = ("isImplicit", "explicitlyDefaulted", "explicitlyDeleted", "pure")
    return any(mark in node for mark in marks) or any(part["kind"] == "CompoundStmt" for part in node.get("inner", []))


def declared_symbols(clang: str, include: Path, with_mpi: bool) -> set[str]:
    """Those that the headers do not also define."""
    nodes = [node for tree in syntax_trees(clang, include, with_mpi) for node in declarations(tree)]
    ours = [node for node in nodes if OURS.match(node.get("mangledName", ""))]
    return {node["mangledName"] for node in ours} - {node["mangledName"] for node in ours if is_definition(node)}


def exported_symbols(nm: str, library: str) -> set[str]:
    return set(output_of(nm, "--dynamic", "--defined-only", "--format=just-symbols", library).splitlines())


def faults(nm: str, library: str, declared: set[str]) -> Iterator[str]:
    exported = exported_symbols(nm, library)
    name = Path(library).name
    if name.startswith("libkiln_mpi"):
        declared = {symbol for symbol in declared if MPI in symbol}
    else:
        declared = {symbol for symbol in declared if MPI not in symbol}
    if name.startswith(("libkiln_cpu", "libkiln_cuda")):
        expected, unexplained = {"kiln_plugin"}, exported - {"kiln_plugin"}
    else:
        # A constructor or destructor has a second symbol, for base classes.
        base_forms = {re.sub(r"([CD])1(?=E)", r"\g<1>2", symbol) for symbol in declared}
        expected = declared
        unexplained = {s for s in exported - declared - base_forms if INTERNAL.search(s) or not UNDECLARED.search(s)}
    yield from (f"{library} lacks {symbol}" for symbol in sorted(expected - exported))
    yield from (f"{library} exports {symbol}, which is not public" for symbol in sorted(unexplained))


def main(clang: str, nm: str, include: str, *libraries: str) -> int:
    declared = declared_symbols(clang, Path(include), any("libkiln_mpi" in library for library in libraries))
    found = [fault for library in libraries for fault in faults(nm, library, declared)]
    print(*found, f"{len(declared)} symbols declared, {len(libraries)} libraries, {len(found)} faults", sep="\n")
    return bool(found)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
