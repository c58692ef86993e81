"""Sharing packs as data sets on the Hugging Face Hub. A ROM never goes either way."""

import hashlib
import io
import json
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from types import ModuleType

from gbcore.cartridges.archives import ZIP_ERRORS
from gbcore.cartridges.header import holds_logo
from gbcore.cartridges.sniff import SAVE_SUFFIXES
from gbcore.errors import Error, PackError
from gbcore.support.extras import extra
from gbcore.support.files import MIB, blaming, read_limited

from . import audits, catalog, consent
from .document import LATEST_VERSION, VERSION_FILE, Document
from .pack import Pack, load_pack

SHARED_LIMIT = 64 * MIB
MOST_FILES = 2000
KIND = "dataset"

# Nothing else is pulled, so no compiled code can arrive beside the Python that was read.
_SUFFIXES = (
    *(".toml", ".py", ".sym", ".noi", ".map", ".md", ".txt"),
    *(".png", ".npy", ".ips", ".bps", ".ups", ".state", *SAVE_SUFFIXES),
)
_PAPERS = ("README.md", "LICENSE", "LICENCE")


def _is_shareable(name: str) -> bool:
    path = PurePosixPath(name)
    is_plain = not any(part.startswith((".", "/")) or set(part) & set("\\:") for part in path.parts)
    return is_plain and (path.suffix.lower() in _SUFFIXES or path.name in _PAPERS)


def _holds_a_rom(data: bytes, hashes: tuple[str, ...]) -> bool:
    contents = [data]
    with suppress(*ZIP_ERRORS), zipfile.ZipFile(io.BytesIO(data)) as archive:
        contents += [archive.open(member).read(8 * MIB) for member in archive.infolist()[:100]]
    return any(holds_logo(each) or hashlib.sha256(each).hexdigest() in hashes for each in contents)


def files_to_share(pack: Pack) -> dict[str, bytes]:
    """The files that the pack names, its Python and its papers; never whatever else lies there."""
    document, folder = pack.document, pack.folder
    beside = (folder / name for name in (*_PAPERS, VERSION_FILE, audits.FILE))
    paths = {
        *document.files,
        *load_pack(pack, LATEST_VERSION).document.files,
        *filter(Path.is_file, beside),
    }
    for layer in reversed(document.layers):
        paths |= {layer.path, *pack.python_files(layer.path)}
        if not layer.path.is_relative_to(folder):
            raise PackError(
                f"{pack.folder}: extends {layer.path.parent} by its path, which others will not "
                "have. Name a pack by its id, or move it into this folder."
            )
        if layer.data.get("extends") in catalog.ids():
            break
    files = {}
    for path in sorted(each for each in paths if each.is_relative_to(folder)):
        name = path.relative_to(folder).as_posix()
        files[name] = read_limited(path, SHARED_LIMIT, "a shared pack", PackError)
        if _holds_a_rom(files[name], pack.rom.accepted):
            raise PackError(f"{path}: this holds a ROM, and ROMs are never uploaded.")
        if not _is_shareable(name):
            raise PackError(f"{path}: only these kinds of file are shared: {' '.join(_SUFFIXES)}.")
    return files


def _card(pack: Pack, repository: str) -> bytes:
    tasks = "".join(f"- `{name}`\n" for name in pack.tasks)
    return (
        "---\ntags:\n- gbcore-pack\n---\n\n"
        f"A gbcore game pack. It holds no ROM.\n\n    gbcore pack pull {repository}\n\n{tasks}"
    ).encode()


@contextmanager
def _talking_to_hub(repository: str) -> Iterator[ModuleType]:
    hub = extra("huggingface_hub", "hub")
    try:
        yield hub
    except Error:
        raise
    except Exception as cause:  # its errors, and its HTTP library's, have no base in common
        raise PackError(f"{repository}: {' '.join(str(cause).split()) or repr(cause)}") from cause


def push(pack: Pack, repository: str, private: bool = False) -> list[str]:
    """Returns the names of the files that were uploaded. Any that `pull` would add are deleted."""
    files = files_to_share(pack)
    with _talking_to_hub(repository) as hub:
        api = hub.HfApi()
        created = api.create_repo(
            repository, repo_type=KIND, private=private or None, exist_ok=True
        )
        there = api.list_repo_files(created.repo_id, repo_type=KIND)
        if "README.md" not in {*files, *there}:
            files["README.md"] = _card(pack, created.repo_id)
        operations = [hub.CommitOperationAdd(name, data) for name, data in files.items()]
        if catalog.PACK_FILE in there:  # or else its files are not an earlier version of a pack
            gone = (it for it in there if _is_shareable(it) and it not in (*files, *_PAPERS))
            operations += map(hub.CommitOperationDelete, gone)
        message = f"Upload the {pack.id} pack"
        api.create_commit(created.repo_id, operations, commit_message=message, repo_type=KIND)
    return list(files)


def _contents(folder: Path) -> str:
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    named = ((path.relative_to(folder).as_posix(), path) for path in paths)
    listed = [
        (name, hashlib.sha256(path.read_bytes()).hexdigest())
        for name, path in named
        if name != consent.ORIGIN_FILE and "__pycache__" not in name
    ]
    return hashlib.sha256(json.dumps(listed).encode()).hexdigest()


def _download(repository: str, revision: str | None, staged: Path, cache: Path) -> str:
    """Returns the commit."""
    with _talking_to_hub(repository) as hub:
        api = hub.HfApi()
        found = api.dataset_info(repository, revision=revision, files_metadata=True)
        files = [file for file in found.siblings or () if _is_shareable(file.rfilename)]
        if catalog.PACK_FILE not in (file.rfilename for file in files):
            raise PackError(f"{repository}: not a pack, since it has no {catalog.PACK_FILE}.")
        if len(files) > MOST_FILES or sum(file.size or 0 for file in files) > SHARED_LIMIT:
            raise PackError(
                f"{repository}: over {MOST_FILES:,} files or {SHARED_LIMIT // MIB} MiB."
            )
        for file in files:
            where = {"repo_type": KIND, "revision": found.sha, "cache_dir": cache}
            (staged / file.rfilename).parent.mkdir(parents=True, exist_ok=True)
            fetched = api.hf_hub_download(repository, file.rfilename, **where)
            shutil.copyfile(fetched, staged / file.rfilename)
        return str(found.sha)


def pull(repository: str, name: str | None = None, revision: str | None = None) -> Path:
    """Puts the pack where gbcore finds it by id, and runs none of it."""
    name = name or repository.rpartition("/")[2]
    folder = catalog.pulled_folder() / name
    if not catalog.is_id(name) or (catalog.is_taken(name) and catalog.find(name) != folder):
        raise PackError(f"{name!r} cannot be this pack's id. Choose another with --id.")
    origin = consent.read_origin(folder / consent.ORIGIN_FILE)
    if folder.exists() and (origin.get("repository"), origin.get("contents")) != (
        repository,
        _contents(folder),
    ):
        raise PackError(f"{folder}: edited, or from elsewhere. Move it, or choose another --id.")
    with blaming(folder, "written", PackError):
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".pull-", dir=folder.parent) as scratch:
            staged = Path(scratch, name)
            commit = _download(repository, revision, staged, Path(scratch, ".cache"))
            origin |= {"repository": repository, "commit": commit, "contents": _contents(staged)}
            consent.note_origin(staged, **origin)
            Document(staged)  # a pack that cannot be read does not replace one that can
            if folder.exists():
                folder.rename(Path(scratch, ".old"))
            staged.rename(folder)
    return folder
