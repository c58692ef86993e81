"""The suites as a task of Inspect AI's: `inspect eval gbcore/play`. See docs/language-models.md."""

# Inspect reads the annotations, so they must not be postponed.
import shutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path
from queue import SimpleQueue
from tempfile import TemporaryDirectory
from typing import Any

import anyio
import numpy as np
from anyio.lowlevel import checkpoint
from inspect_ai import Task, task
from inspect_ai import model as models
from inspect_ai.dataset import Sample
from inspect_ai.scorer import Metric, SampleScore, Score, Scorer, Target, mean, metric, scorer
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import ToolInfo, ToolParams

from gbcore import __version__

from ..agents import LanguageAgent, Observation, Run
from ..agents.exchange import Answer, Request, Usage
from ..agents.messages import Level
from ..agents.turns import ContextOverflow, ModelError, Turn
from .episode import stem_of
from .evaluation import baseline_of, jobs_of
from .scores import interquartile_mean, normalised
from .task_lists import Entry, select

MOST_AT_ONCE = 4096  # episodes, each on a thread that mostly waits


def _answer(output: models.ModelOutput) -> Answer:
    if output.empty or output.error:
        raise ModelError(output.error or "The model gave no answer.")
    if output.stop_reason == "model_length":
        raise ContextOverflow("The question is too long for the model.")
    calls = output.message.tool_calls or []
    answer = Answer(output.completion, calls=[(it.function, it.arguments) for it in calls])
    parts = (it for it in output.message.content if isinstance(it, models.ContentReasoning))
    answer.thinking = "\n\n".join(
        (it.summary or "") if it.redacted else it.reasoning for it in parts
    )
    answer.is_cut_off = output.stop_reason == "max_tokens"
    answer.refusal = output.completion if output.stop_reason == "content_filter" else None
    answer.is_malformed = any(it.parse_error for it in calls)
    if usage := output.usage:
        cached, written = usage.input_tokens_cache_read or 0, usage.input_tokens_cache_write or 0
        tokens_in = usage.input_tokens + cached + written
        tokens_out = max(usage.output_tokens, usage.total_tokens - tokens_in)
        answer.usage = Usage(tokens_in, tokens_out, cached, written, usage.total_cost)
    return answer


@dataclass
class _InspectModel:
    """Is called on the episode's thread, and hands each question to the sample's own task, where
    Inspect tries again and keeps its limits. None on a queue says that its other side has ended."""

    state: TaskState
    images: bool
    tools: bool
    questions: SimpleQueue[Any] = field(default_factory=SimpleQueue)
    outputs: SimpleQueue[models.ModelOutput | None] = field(default_factory=SimpleQueue)

    @property
    def description(self) -> dict[str, Any]:
        return {"model": str(self.state.model), "images": self.images, "tools": self.tools}

    def __call__(self, observation: Observation, feedback: str) -> Turn:
        request = Request.of(observation, feedback, self.images, self.tools)
        pictures = (f"data:image/png;base64,{it}" for it in request.pictures)
        content: list[models.Content] = [models.ContentText(text=request.text)]
        content += (models.ContentImage(image=it) for it in pictures)
        messages: list[models.ChatMessage] = [models.ChatMessageSystem(content=request.system)]
        messages.append(models.ChatMessageUser(content=content))
        tools = [
            ToolInfo(
                name=it.name,
                description=it.description or it.name,
                parameters=_params(it.parameters),
            )
            for it in request.tools
        ]
        self.questions.put((messages, tools))
        if (output := self.outputs.get()) is None:
            raise ModelError("Inspect ended the sample.")
        turn = _answer(output).turn(request, observation)
        self.state.messages, self.state.output = [*messages, output.message], output
        return turn


def _params(schema: dict[str, Any]) -> ToolParams:
    """Some of Inspect's providers want every parameter described."""
    described = {name: {"description": name} | it for name, it in schema["properties"].items()}
    return ToolParams.model_validate(schema | {"properties": described})


def _play(agent: LanguageAgent, state: TaskState, rom: str | None, out: str | None) -> None:
    """What was reached counts even if one of Inspect's limits ends the episode."""
    job, description = state.metadata, agent.model.description
    settings = {name: job[name] for name in ("task", "start", "seed", "goal", "options")}
    settings |= {"level": agent.level, "history": agent.history}
    with TemporaryDirectory(prefix="gbcore-") as folder:
        run = Run(folder, rom, job["pack"], description, **settings)
        try:
            state.store.set("stop", agent.play(run))
        finally:
            state.store.set("metrics", run.metrics)
            if out:
                run.close()
                shutil.copytree(folder, Path(out, state.uuid, job["stem"]), dirs_exist_ok=True)
            else:
                run.folder.close()


@solver
def language_agent(
    level: Level = "player",
    history: int | None = None,
    images: bool = True,
    tools: bool = True,
    rom: str | None = None,
    out: str | None = None,
) -> Solver:
    """gbcore's built-in loop, with the model that Inspect was given."""
    players, waiters = ThreadPoolExecutor(MOST_AT_ONCE), anyio.CapacityLimiter(MOST_AT_ONCE)

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        model = _InspectModel(state, images, tools)
        agent = LanguageAgent(model, level=level, history=history)
        playing = players.submit(_play, agent, state, rom, out)
        playing.add_done_callback(lambda _: model.questions.put(None))
        try:
            while question := await anyio.to_thread.run_sync(model.questions.get, limiter=waiters):
                await checkpoint()  # a time limit may have passed meanwhile
                model.outputs.put(await models.get_model().generate(*question))
        finally:
            model.outputs.put(None)
            with anyio.CancelScope(shield=True):
                await anyio.to_thread.run_sync(playing.exception, limiter=waiters)
        playing.result()
        return state

    return solve


@metric
def normalised_iqm() -> Metric:
    """Over the tasks that count, from random play (0) to the solution (1)."""

    def compute(scores: list[SampleScore]) -> float:
        by_task: dict[str, list[float]] = {}
        for each in scores:
            job = each.sample_metadata or {}
            baseline = job["baseline"] or {}
            found = normalised([{baseline.get("of", ""): each.score.as_float()}], baseline)
            if found is not None and baseline["counted"]:
                by_task.setdefault(f"{job['game']}/{job['task']}", []).append(found[0])
        means = np.array([np.mean(it) for it in by_task.values()])
        return float(interquartile_mean(means)) if by_task else float("nan")

    return compute


@scorer(metrics={"success": [mean()], "score": [normalised_iqm()]})
def outcome() -> Scorer:
    """`score` is the success, or in a score task the return."""

    async def score(state: TaskState, target: Target) -> Score:
        figures, kind = state.store.get("metrics"), (state.metadata["baseline"] or {}).get("of")
        value = {"success": float(figures["success"]), "score": float(figures[kind or "success"])}
        ending = figures["gave_up"] or state.store.get("stop", "a limit of Inspect's")
        return Score(value=value, explanation=ending, metadata=figures)

    return score


def _names(given: str | Sequence[str]) -> list[str]:
    return given.split(",") if isinstance(given, str) else list(given)


def _samples(entries: list[Entry], seeds: int | None) -> list[Sample]:
    samples = []
    for entry in entries:
        pack = entry.task.pack
        for job in jobs_of([entry], range(seeds or entry.seeds), 0):
            options = {"version": pack.version} | (
                {"max_steps": job.max_steps} if job.max_steps else {}
            )
            about = {
                name: getattr(job, name)
                for name in ("game", "task", "category", "start", "seed", "goal")
            }
            about |= {"pack": str(pack.folder), "options": options, "stem": stem_of(job)}
            about["baseline"] = entry.audit and baseline_of(entry, entry.audit)
            samples.append(Sample(job.goal, id=f"{job.game}/{job.task}/{job.seed}", metadata=about))
    return samples


@task
def play(
    suite: str | None = None,
    game: str | list[str] | None = None,
    task: str | list[str] | None = None,
    seeds: int | None = None,
    max_steps: int | None = None,
    level: Level = "player",
    history: int | None = None,
    images: bool = True,
    tools: bool = True,
    rom: str | None = None,
    out: str | None = None,
) -> Task:
    """One sample for each task and seed of version 1. By default, the quick suite.

    Args:
        max_steps: In place of the suite's limit, or each task's.
        out: A folder in which to keep each episode's run, for `gbcore view`.
    """
    suite = suite or (None if game or task else "quick")
    entries = select(_names(game or ()), _names(task or ()), version=1, suite=suite)
    return Task(
        _samples([replace(it, max_steps=max_steps or it.max_steps) for it in entries], seeds),
        solver=language_agent(level, history, images, tools, rom, out),
        scorer=outcome(),
        version=__version__,
    )
