"""Runs cells one after another in one namespace, as a notebook does."""

import ast
import asyncio
import builtins
import inspect
import io
import itertools
import linecache
import os
import sys
from datetime import datetime
from traceback import StackSummary, TracebackException
from types import ModuleType
from typing import Any

from ebench.sandbox.guest.channel import Channel, Printer
from ebench.sandbox.guest.functions import ToolError, host_function
from ebench.sandbox.guest.imports import import_through
from ebench.sandbox.guest.repeatable import fix_clock, fix_seeds
from ebench.sandbox.limits import OUT_OF_MEMORY_STATUS

_CELL = "<cell "


def serve(channel: Channel) -> None:
    now, described = channel.receive()
    fix_clock(datetime.fromisoformat(now))
    fix_seeds()
    import_through(channel)
    given = {function["name"]: host_function(channel, **function) for function in described}
    given["ToolError"] = ToolError
    extras = {"exit": sys.exit, "quit": sys.exit, "help": lambda thing: __import__("pydoc").help(thing)}
    main = sys.modules["__main__"] = ModuleType("__main__")
    # Among the builtins too, so that `del` brings back a function that a variable has hidden.
    vars(main).update(given, __builtins__=vars(builtins) | extras | given)
    printer = Printer(channel)
    stdout = io.TextIOWrapper(printer, "utf-8", "backslashreplace", write_through=True)
    for number in itertools.count(1):
        code = channel.receive()
        sys.stdin, sys.stdout, sys.stderr = io.StringIO(), stdout, stdout
        try:
            error = _error_from(code, f"{_CELL}{number}>", vars(main))
            printer.end_cell()
            channel.send("done", error and error.encode(errors="backslashreplace").decode())
        except MemoryError:
            os._exit(OUT_OF_MEMORY_STATUS)


def _error_from(code: str, filename: str, namespace: dict[str, Any]) -> str | None:
    linecache.cache[filename] = (len(code), None, [f"{line}\n" for line in code.split("\n")], filename)
    try:
        _run(code, filename, namespace)
    except MemoryError:
        raise
    except BaseException as error:
        if not (isinstance(error, SystemExit) and error.code in (None, 0)):
            return "".join(_own_lines(TracebackException.from_exception(error)).format()).rstrip()
    return None


def _run(code: str, filename: str, namespace: dict[str, Any]) -> None:
    def evaluate(tree: ast.Module | ast.Expression, mode: str) -> Any:
        compiled = compile(tree, filename, mode, ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        value = eval(compiled, namespace)
        return asyncio.run(value) if compiled.co_flags & inspect.CO_COROUTINE else value

    cell = ast.parse(code, filename)
    last = cell.body.pop() if cell.body and isinstance(cell.body[-1], ast.Expr) else None
    evaluate(cell, "exec")
    if isinstance(last, ast.Expr) and (value := evaluate(ast.Expression(last.value), "eval")) is not None:
        print(repr(value))


def _own_lines(error: TracebackException) -> TracebackException:
    error.stack = StackSummary.from_list([frame for frame in error.stack if frame.filename.startswith(_CELL)])
    for other in filter(None, [error.__cause__, error.__context__, *(error.exceptions or [])]):
        _own_lines(other)
    return error
