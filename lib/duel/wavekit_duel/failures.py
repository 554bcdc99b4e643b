from __future__ import annotations

import re
import traceback

from .scope import is_installed

COMPILER_ERROR = re.compile(r"^.*(\berror\b[ :]|Error\b).*$", re.MULTILINE)


def _gist(error: BaseException) -> str:
    """A failed build quotes its whole output, and Triton the kernel's source, before the line that matters."""
    text = (error.msg if isinstance(error, SyntaxError) else str(error)).strip()
    first, _, rest = text.partition("\n")
    later = COMPILER_ERROR.search(rest) if re.match(r"Error building|at \d+:\d+", first) else None
    return f"{type(error).__name__}: {later.group().strip() if later else first}".removesuffix(": ")


def describe_error(error: BaseException, definition: str | None) -> dict[str, object]:
    """Prints the traceback for the log, and gives the message with the user's own last line."""
    traceback.print_exception(type(error), error, error.__traceback__)
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not is_installed(frame.filename)]
    own = [frame for frame in frames if frame.line]
    if isinstance(error, SyntaxError) and error.filename:
        return {"message": _gist(error), "at": f"{error.filename}:{error.lineno}", "code": (error.text or "").strip()}
    if own:
        return {"message": _gist(error), "at": f"{own[-1].filename}:{own[-1].lineno}", "code": own[-1].line}
    return {"message": _gist(error), "at": definition}
