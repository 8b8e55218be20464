"""The C program behind the corpora of small .gcda files: the Lua interpreter, with a short script."""

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path

from .googletest import in_parallel

# Debian ships Lua's sources in no binary package but this one, librust-lua52-sys-dev.
SOURCE = Path("/usr/share/cargo/registry/lua52-sys-0.1.2/lua/src")

# Without a fixed seed, the interpreter hashes strings differently in each run.
FLAGS = ("-w", "-DLUA_USE_MKSTEMP", "-include", "unistd.h", "-Dluai_makeseed()=0")

# Its argument changes the sizes of tables and strings, and which library functions run.
SCRIPT = """
local n = tonumber(arg[1])
local words = {}
for i = 1, 40 + n % 23 * 9 do words[i] = string.rep(string.char(97 + (i * n) % 26), 1 + (i + n) % 41) .. i end
table.sort(words)
local seen = {}
for word in table.concat(words, " "):gmatch("%a+") do seen[word] = (seen[word] or 0) + 1 end
local calls = {string.upper, string.lower, string.reverse, string.len, tostring, type}
for i, word in ipairs(words) do calls[1 + (i * i + n) % (1 + n % #calls)](word) end
if n % 3 == 0 then pcall(error, ("%5d %s"):format(n, words[1]:gsub("%d", "#"))) end
if n % 5 == 0 then coroutine.wrap(function() coroutine.yield(math.sqrt(n)) end)() end
collectgarbage()
"""


def sources() -> list[Path]:
    return sorted(path for path in SOURCE.glob("*.c") if path.name != "luac.c")


def build(directory: Path, compiler: str | Path, flags: Sequence[str]) -> Path:
    """Leaves the objects in `directory`, and returns the interpreter."""

    def compile_one(source: Path) -> None:
        subprocess.run([compiler, *FLAGS, *flags, "-c", source], cwd=directory, check=True)

    in_parallel(compile_one, sources())
    objects = [f"{source.stem}.o" for source in sources()]
    subprocess.run([compiler, *flags, *objects, "-lm", "-o", "lua"], cwd=directory, check=True)
    (directory / "script.lua").write_text(SCRIPT)
    return directory.resolve() / "lua"


def writing_into(root: Path, build_directory: Path) -> dict[str, str]:
    """The variables with which a program writes its .gcda files into `root`, as they would lie in its build."""
    return {"GCOV_PREFIX": str(root.resolve()), "GCOV_PREFIX_STRIP": str(len(build_directory.resolve().parts) - 1)}


def run(program: Path, number: int, root: Path) -> None:
    """Addresses are not randomised, because tables hash them."""
    environment = {**os.environ, **writing_into(root, program.parent)}
    command = ["setarch", "-R", str(program), "script.lua", str(number)]
    subprocess.run(command, cwd=program.parent, env=environment, check=True)
