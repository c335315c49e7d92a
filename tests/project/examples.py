"""Run the examples of one page of the docs in the current folder: `python examples.py PAGE`.

Python blocks share a namespace, `sh` blocks run in bash, and a block that follows the line
`<!-- file: NAME -->` is written to that file. Other blocks are only shown.
"""

import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

BLOCK = re.compile(
    r"(?:^ *<!-- file: (?P<file>\S+) -->\s*?\n)?"
    r"^(?P<indent> *)```(?P<language>\w*)\n(?P<code>.*?)^(?P=indent)```$",
    re.MULTILINE | re.DOTALL,
)


class Block(NamedTuple):
    line: int
    language: str
    file: str | None
    code: str

    @property
    def runs(self):
        return not self.file and self.language in ("python", "sh")


def blocks(page):
    text = page.read_text(encoding="utf-8")
    return [
        Block(
            text.count("\n", 0, match.start("code")) + 1,
            match["language"],
            match["file"],
            re.sub(f"(?m)^{match['indent']}", "", match["code"]),
        )
        for match in BLOCK.finditer(text)
    ]


def run(page):
    sys.path.insert(0, "")  # as at Python's prompt
    namespace = {"__name__": "__main__"}
    for block in blocks(page):
        code = "\n" * (block.line - 1) + block.code  # so that errors give the page's own lines
        if block.file:
            Path(block.file).parent.mkdir(parents=True, exist_ok=True)
            Path(block.file).write_text(block.code, encoding="utf-8")
        elif block.language == "python":
            exec(compile(code, str(page), "exec"), namespace)
        elif block.language == "sh":
            sys.stdout.flush()
            if subprocess.run(["bash", "-eo", "pipefail", "-c", code]).returncode:
                sys.exit(f"{page}, line {block.line}: this block failed:\n{block.code}")


if __name__ == "__main__":
    run(Path(sys.argv[1]))
