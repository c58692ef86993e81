"""A page for each built-in pack, with a picture and its tasks."""

import html
from collections.abc import Iterator
from pathlib import Path

from gbcore.cartridges import library
from gbcore.envs import Pack, load_pack
from gbcore.envs.adapters.single import PackEnv
from gbcore.envs.packs import catalog
from gbcore.envs.packs.audits import UNAUDITED
from gbcore.envs.packs.suites import SUITES
from gbcore.support.notebooks import png_of


def plain(text: str) -> str:
    return (
        html.escape(" ".join(text.split()), quote=False)
        .replace("|", "&#124;")
        .replace("[", "&#91;")
    )


def picture(pack: Pack) -> bytes:
    """Where most of its tasks begin."""
    starts = [it.starts[0] for it in pack.tasks.values()]
    task = max(pack.tasks, key=lambda name: starts.count(pack.tasks[name].starts[0]))
    return png_of(PackEnv(pack=pack, task=task, obs_type="rgb").reset(seed=0)[0])


def task_rows(pack: Pack) -> Iterator[str]:
    yield "| Task | Goal | [Tier](../benchmark.md#tasks-that-count) | Random | Solution |"
    yield "|---|---|---|--:|--:|"
    for name, task in pack.tasks.items():
        cells = UNAUDITED, "", ""
        if audit := pack.audits.get(name):
            form = "z,.1f" if task.game_over else ".0%"
            cells = audit.tier, format(audit.random_score, form), format(audit.solution_score, form)
        yield f"| `{name}` | {plain(task.goal)} | {' | '.join(cells)} |"


def page(pack: Pack, folder: Path, is_pictured: bool) -> str:
    spec, is_free = pack.spec, SUITES["free"].has_game(pack.id)
    parts = [f"# {plain(pack.title)}"]
    if not is_free:
        parts.append(
            "It needs your own cartridge, and the manual has no picture of a commercial game."
        )
    elif is_pictured and (pack.id == library.DEMO or library.read(library.hashes()[pack.id])):
        (folder / f"{pack.id}.png").write_bytes(picture(pack))
        parts.append(f"![The start of one of its tasks]({pack.id}.png)")
    parts.append(plain(spec.about))
    if is_free:
        home = f" [Its home]({spec.home})." if spec.home else ""
        parts.append(f"By {plain('; '.join(spec.authors))}. Licence: {spec.licence}.{home}")
    first = next(iter(pack.tasks))
    parts.append(f'```python\nenv = gymnasium.make("gbcore/{pack.id}-v1", task="{first}")\n```')
    parts.append("Random and Solution are shares of successes, or in a score task the mean return.")
    return "\n\n".join([*parts, "\n".join(task_rows(pack))]) + "\n"


def pages(docs: Path, pictured: list[str] | None) -> dict[str, str]:
    (folder := docs / "game").mkdir()
    packs = (load_pack(it, 1) for it in catalog.ids() if catalog.is_built_in(it))
    return {
        f"game/{it.id}.md": page(it, folder, pictured is None or it.id in pictured)
        for it in sorted(packs, key=lambda it: it.title.lower())
    }
