"""Any command-line program as a model: the question on its input, the answer on its output."""

import base64
import hashlib
import os
import shlex
import shutil
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from gbcore.errors import UsageError
from gbcore.support.files import reason
from gbcore.support.public import public

from .answers import LONGEST_ANSWER
from .messages import Observation
from .rendering import enlarged
from .texts import cleaned
from .turns import TIMEOUT, Outage, Turn, how_to_answer, question, turn_from_text, with_retries

SCRIPTS = (".py", ".sh", ".js", ".mjs", ".ts", ".rb", ".pl", ".lua")


def words_of(command: str, is_windows: bool = os.name == "nt") -> list[str]:
    """On Windows, a backslash and an apostrophe are parts of paths."""
    words = shlex.shlex(command, posix=True)
    words.whitespace_split, words.commenters = True, ""
    if is_windows:
        words.escape, words.quotes = "", '"'
    return list(words)


def _end_of(path: Path) -> str:
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - LONGEST_ANSWER, 0))
        return file.read(LONGEST_ANSWER).decode(errors="replace")


@public
class Program:
    """It is started anew for each turn, with no shell.

    In the command, `{screen}` and `{observation}` become the paths of a PNG and of the observation
    as JSON. `GBCORE_SCREEN` and `GBCORE_OBSERVATION` hold the same. After `zoom`, the PNG is
    the enlarged part.
    """

    def __init__(
        self, command: str | Sequence[str], timeout: float = TIMEOUT, retries: int = 3
    ) -> None:
        try:
            self._words = words_of(command) if isinstance(command, str) else list(command)
        except ValueError as cause:
            raise UsageError(f"The command cannot be read: {str(cause).lower()}.") from None
        if not self._words or not shutil.which(self._words[0]):
            raise UsageError(f"There is no program {''.join(self._words[:1])!r}.")
        self._timeout, self._retries = timeout, retries

    @property
    def description(self) -> dict[str, Any]:
        """An argument may be a key, so only the names of files are kept, and a hash of it all."""
        files = [Path(it).name for it in self._words[1:] if os.path.isfile(it)]  # noqa: PTH113
        digest = hashlib.sha256(repr(self._words).encode()).hexdigest()[:12]
        return {"program": " ".join([Path(self._words[0]).name, *files]), "command_hash": digest}

    @property
    def identity(self) -> str:
        """The scripts that the command names. Its other files may be ones that it writes."""
        paths = (Path(it) for it in self._words if os.path.isfile(it))  # noqa: PTH113
        scripts = (it for it in paths if it.suffix in SCRIPTS)
        return hashlib.sha256(b"".join(map(Path.read_bytes, scripts))).hexdigest()

    def __call__(self, observation: Observation, feedback: str) -> Turn:
        legal = observation.model_copy(update={"every_action": []})  # a program may pick from them
        parts = observation.prompt, question(observation, feedback), how_to_answer(legal)
        asked = "\n\n".join(parts)

        def ask() -> Turn:
            with TemporaryDirectory(prefix="gbcore-") as folder:
                answer, failure = self._ask(Path(folder), asked, observation)
            if failure:
                raise Outage(cleaned(f"{self.description['program']}: {failure}", 2000))
            turn = turn_from_text(answer, observation)
            turn.estimate_tokens(asked, answer)
            return turn

        return with_retries(ask, self._retries)

    def _ask(self, folder: Path, asked: str, observation: Observation) -> tuple[str, str]:
        files = {"screen": folder / "screen.png", "observation": folder / "observation.json"}
        zoomed = base64.b64decode(observation.zoomed or "")
        files["screen"].write_bytes(zoomed or enlarged(observation.screen))
        files["observation"].write_text(observation.model_dump_json(), encoding="utf-8")
        (folder / "in").write_text(asked + "\n", encoding="utf-8")
        # Windows starts a .cmd or a .bat only by its whole name.
        program, *arguments = self._words
        words, environment = [shutil.which(program) or program, *arguments], dict(os.environ)
        for name, path in files.items():
            words = [word.replace(f"{{{name}}}", str(path)) for word in words]
            environment[f"GBCORE_{name.upper()}"] = str(path)
        try:
            status = self._run(words, environment, folder)
        except subprocess.TimeoutExpired:
            return "", f"no answer in {self._timeout:g} seconds."
        except OSError as cause:
            return "", f"cannot be started: {reason(cause)}."
        complaint = cleaned(_end_of(folder / "err"), LONGEST_ANSWER).strip()[-500:]
        return _end_of(folder / "out"), f"exit status {status}. {complaint}" if status else ""

    def _run(self, words: list[str], environment: dict[str, str], folder: Path) -> int:
        with (
            (folder / "in").open("rb") as given,
            (folder / "out").open("wb") as out,
            (folder / "err").open("wb") as err,
            subprocess.Popen(
                words, stdin=given, stdout=out, stderr=err, env=environment, start_new_session=True
            ) as process,
        ):
            try:
                return process.wait(self._timeout)
            except BaseException:
                with suppress(OSError, AttributeError):  # Windows has no groups of processes
                    os.killpg(process.pid, signal.SIGKILL)
                process.kill()
                raise
