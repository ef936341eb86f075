"""Compiles a module for the cache, without what only a type checker reads: loading that is a tenth of a hook call."""

from __future__ import annotations
import __future__

import ast
from types import CodeType


class _WithoutTyping(ast.NodeTransformer):
    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.AST | None:
        return None if node.module == "__future__" else node

    def visit_If(self, node: ast.If) -> ast.AST | list[ast.stmt]:
        self.generic_visit(node)
        is_for_checker = isinstance(node.test, ast.Name) and node.test.id == "TYPE_CHECKING"
        return node.orelse if is_for_checker else node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        given = node.args
        for argument in filter(None, (*given.posonlyargs, *given.args, *given.kwonlyargs, given.vararg, given.kwarg)):
            argument.annotation = None
        node.returns = None
        return node


def compiled(source: bytes, file: str) -> CodeType:
    tree = _WithoutTyping().visit(ast.parse(source, file))
    code: CodeType = compile(tree, file, "exec", __future__.annotations.compiler_flag, optimize=2)
    return code
