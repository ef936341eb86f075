"""Imports our modules from a checksummed bytecode cache, and fills it from the archive as it goes.

The archive holds source only, and compiling that costs ten interpreter starts. The start script
runs this file directly, before any module of ours can be imported.
"""

from __future__ import annotations

import _imp
import marshal
import posix
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, ModuleType
    from typing import Any

ModuleSpec = type(sys.__spec__)


class CachingImporter:
    def __init__(self, archive: str, cache: str) -> None:
        self.archive = archive
        self.cache = cache
        self.may_write = "--dry-run" not in sys.argv
        self.trusted = self._may_use(cache)

    def find_spec(self, name: str, path: object = None, target: object = None) -> Any:
        if name.partition(".")[0] != "failproofai":
            return None
        found = self._cached(name) or self.compile(name)
        if found is None:
            return None
        is_package, code = found
        spec: Any = ModuleSpec(name, self, origin=f"{self.archive}/{code.co_filename}", loader_state=code)  # type: ignore[arg-type]
        spec.has_location = True
        if is_package:
            spec.submodule_search_locations = []
        return spec

    def create_module(self, spec: object) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        exec(module.__spec__.loader_state, module.__dict__)  # type: ignore[union-attr]

    def get_data(self, path: str) -> bytes:
        import zipimport

        return zipimport.zipimporter(self.archive).get_data(path)

    def compile(self, name: str) -> tuple[bool, CodeType] | None:
        stem = name.replace(".", "/")
        for is_package, file in ((False, f"{stem}.py"), (True, f"{stem}/__init__.py")):
            try:
                source = self.get_data(file)
            except OSError:
                continue
            # The flag does what the import asks for, and saves loading `__future__` on every run.
            source = source.replace(b"\nfrom __future__ import annotations\n", b"\n\n", 1)
            import __future__

            code = compile(source, file, "exec", __future__.annotations.compiler_flag, optimize=2)
            self._save(name, marshal.dumps((is_package, code)))
            return is_package, code
        return None

    def _cached(self, name: str) -> Any:
        if not self.trusted:
            return None
        try:
            file = posix.open(f"{self.cache}/{name}", posix.O_RDONLY)
            data = posix.read(file, 120_000)  # larger reads are mapped, which is slower
            posix.close(file)
        except OSError:
            return None
        body = data[8:]
        return marshal.loads(body) if data[:8] == _imp.source_hash(0, body) else None

    def _save(self, name: str, body: bytes) -> None:
        path = f"{self.cache}/{name}"
        draft = f"{path}.{posix.getpid()}"
        try:
            if self.trusted and self.may_write and posix.stat(self.cache).st_uid == posix.geteuid():
                with open(posix.open(draft, posix.O_WRONLY | posix.O_CREAT | posix.O_TRUNC, 0o600), "wb") as file:
                    file.write(_imp.source_hash(0, body) + body)
                posix.replace(draft, path)
        except OSError:  # a full or read-only disk only costs time
            self.may_write = False

    def _may_use(self, cache: str) -> bool:
        """Code is loaded only from a folder of ours or root's. It is made only inside an existing `cache`."""
        try:
            return posix.stat(cache).st_uid in (0, posix.geteuid())
        except OSError:
            try:
                if not self.may_write or posix.stat(cache.rpartition("/")[0]).st_uid != posix.geteuid():
                    return False
                posix.mkdir(cache, 0o700)
            except OSError:
                return False
            return True


def start(archive: str, cache: str, scope: str, state_folder: str) -> None:
    if archive[0] != "/":
        archive = f"{posix.getcwd()}/{archive}"
    importer = CachingImporter(archive, cache)
    sys.meta_path.insert(0, importer)
    if "zipimport" in globals() and importer.trusted:  # the start script found no good copy of this file
        importer.compile("failproofai.bundle.importer")
    from failproofai.entry import main

    main(scope, state_folder)
