"""Prints a public header with its comments in Doxygen's form. CONTRIBUTING.md says what each kind covers."""

import re
import sys
from collections.abc import Iterable, Iterator
from itertools import takewhile
from pathlib import Path

SCOPE = re.compile(r"\s*(namespace|class|struct) \w.*\{$")
END_OF_SCOPE = re.compile(r"\s*(\}|private:|KILN_END_C)")
STRUCTURE = re.compile(r"\s*(public:|KILN_BEGIN_C|#(?!define)|// clang-format)")
END_OF_DECLARATION = re.compile(r"([;}]|^\s*KILN_\w+\(.*\)|^#define.*[^\\])(\s*//.*)?$")
DETAILS = re.compile(r"namespace detail \{.*?\}  // namespace detail", re.DOTALL)
HEADING = re.compile(r"(.{1,60}?)(?:[.:]\s+|[.:]$)(.*)", re.DOTALL)


def mark_up(match: re.Match[str]) -> str:
    if match["special"]:
        return "\\" + match[0]
    return "#" + match[0] if match["name"] else match[0]


def text_of(comment: Iterable[str]) -> str:
    """Outside `code`, escapes what Doxygen would take for a command or a tag, and links C's names."""
    text = "\n".join(re.sub(r"\s*///? ?", "", line, count=1) for line in comment)
    return re.sub(r"`[^`]*`|(?P<special>[<>&%#@\\])|(?P<name>\b(af|afcu|kiln)_\w*[^\W_]\b)", mark_up, text)


def doxygen(text: str) -> str:
    return "".join(f"/// {line}\n" for line in text.split("\n")) + "\n"


def is_whole(declaration: list[str]) -> bool:
    code = "\n".join(declaration)
    if code.startswith("#define"):
        return not code.endswith("\\")
    return code.count("{") == code.count("}") and END_OF_DECLARATION.search(declaration[-1]) is not None


def pieces(lines: list[str]) -> Iterator[tuple[str, list[str]]]:
    """Groups lines into whole comments and declarations, each with its kind."""
    start = 0
    while start < len(lines):
        line, end = lines[start].strip(), start + 1
        if not line or STRUCTURE.match(line):
            kind = "structure"
        elif END_OF_SCOPE.match(line):
            kind = "end"
        elif SCOPE.match(line):
            kind = "scope"
        elif line.startswith("//"):
            kind = line.split()[0]
            while lines[end].split()[:1] == [kind] and not STRUCTURE.match(lines[end]):
                end += 1
        else:
            kind = "declaration"
            while not is_whole(lines[start:end]) and not SCOPE.match(lines[end - 1]):
                end += 1
        yield kind, lines[start:end]
        start = end


def convert(lines: list[str]) -> Iterator[str]:
    opening = list(takewhile(lambda line: line.startswith("//"), lines))
    summary, *rest = re.split(r"(?<=\.)\s+", text_of(opening), maxsplit=1)
    yield doxygen("\n\n".join([f"\\file\n{summary}", *rest]))

    description, in_section = "", False
    for kind, piece in pieces(lines[len(opening) :]):
        code = "\n".join(piece) + "\n"
        if in_section and kind in ("//", "end"):
            in_section = False
            yield doxygen("@}")
        if kind == "//":
            text = text_of(piece)
            heading = HEADING.match(text)
            title, note = heading.groups() if heading else ("", text)
            in_section = True
            yield doxygen(f"\\name {title}\n{note}\n@{{")
        elif kind in ("declaration", "scope"):
            advice = re.findall(r'AF_DEPRECATED\("(.*?)"\)', code)
            paragraphs = [description, *(f"\\deprecated Instead, {each}." for each in advice)]
            yield (doxygen("\\brief " + "\n\n".join(paragraphs)) if any(paragraphs) else "") + code
        elif kind != "///":
            yield code
        if kind != "declaration":
            description = text_of(piece) if kind == "///" else ""


if __name__ == "__main__":
    header = DETAILS.sub("", Path(sys.argv[1]).read_text())
    sys.stdout.writelines(convert(header.splitlines()))
