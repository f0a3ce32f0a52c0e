"""Which source file imports which. Run it on a `src` folder to print the circles."""

import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

Module = tuple[str, ...]

NOT_CODE = re.compile(r'//[^\n]*|r#".*?"#|\'(?:\\.|[^\'\\])\'|"(?:\\.|[^"\\])*"', re.DOTALL)
USE = re.compile(r"^\s*(pub(?:\([^)]*\))? )?use ([^;]+);", re.MULTILINE)
VISIBILITY = re.compile(r"pub\(in [^)]*\)")
PATH = re.compile(r"(?<![\w:])\w+(?:::\w+)+")
INLINE_TESTS = "#[cfg(test)]\nmod tests {"
ONLY_FOR_TESTS = {"tests", "simulation", "conformance"}


def leaves(tree: str) -> Iterator[tuple[str, Module]]:
    """Each name that a `use` brings in, with its path."""
    stack: list[Module] = [()]
    path: Module = ()
    name = ""
    is_alias = False
    for token in [*re.findall(r"\w+|[{},*]", tree), ","]:
        if token == "{":
            stack.append(path)
            name = ""
        elif token in ",}":
            if name:
                yield name, path
            if token == "}":
                stack.pop()
            path, name, is_alias = stack[-1], "", False
        elif token == "as":
            is_alias = True
        elif is_alias:
            name = token
        elif token == "self" and path:
            name = path[-1]
        else:
            path, name = (*path, token), token


class Crate:
    def __init__(self, source: Path) -> None:
        self.code: dict[Module, str] = {}
        for file in sorted(source.rglob("*.rs")):
            parts = file.relative_to(source).with_suffix("").parts
            module = parts[:-1] if parts[-1] in ("mod", "lib") else parts
            self.code[module] = NOT_CODE.sub("", file.read_text().split(INLINE_TESTS)[0])
        self.names = {
            module: {name: path for _, tree in USE.findall(code) for name, path in leaves(tree)}
            for module, code in self.code.items()
        }

    def owner(self, module: Module, path: Module) -> Module | None:
        """The file that defines what `path` means in `module`, or None for another crate's."""
        if path[0] not in ("crate", "super", "self") and (*module, path[0]) not in self.code:
            known = self.names[module].get(path[0])
            is_ours = known is not None and known[0] != path[0]
            return self.owner(module, known + path[1:]) if known and is_ours else None
        for index, step in enumerate(path):
            if step == "crate":
                module = ()
            elif step == "super":
                module = module[:-1]
            elif (*module, step) in self.code:
                module = (*module, step)
            elif step in self.names[module]:
                return self.owner(module, self.names[module][step] + path[index + 1 :])
            elif step != "self":
                break
        return module

    def imports(self, module: Module) -> set[Module]:
        """A re-export is no import: it counts for whoever uses it."""
        code = self.code[module]
        paths = [
            path for public, tree in USE.findall(code) if not public for _, path in leaves(tree)
        ]
        body = VISIBILITY.sub("", USE.sub("", code))
        words = set(re.findall(r"\w+", body))
        paths += [tuple(path.split("::")) for path in PATH.findall(body)]
        paths += [path for name, path in self.names[module].items() if name in words]
        owners = {self.owner(module, path) for path in paths}
        return {owner for owner in owners if owner is not None and owner != module}

    def product_imports(self) -> Iterator[tuple[Module, Module]]:
        for module in self.code:
            if not ONLY_FOR_TESTS & set(module):
                yield from ((module, owner) for owner in sorted(self.imports(module)))

    def circles(self) -> list[str]:
        """One for each folder whose files and folders do not import one way."""
        folders: dict[Module, dict[Module, set[Module]]] = {}
        for user, owner in self.product_imports():
            depth = 0
            while user[: depth + 1] == owner[: depth + 1]:
                depth += 1
            graph = folders.setdefault(user[:depth], {})
            graph.setdefault(owner[: depth + 1], set()).add(user[: depth + 1])
        found = []
        for graph in folders.values():
            try:
                graphlib.TopologicalSorter(graph).prepare()
            except graphlib.CycleError as error:
                found.append(" -> ".join("/".join(module) for module in error.args[1]))
        return found


if __name__ == "__main__":
    print("\n".join(Crate(Path(sys.argv[1])).circles()))
