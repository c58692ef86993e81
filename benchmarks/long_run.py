"""Takes many actions through `gbcore serve`, in turns with viewers and without. Needs Linux.

python benchmarks/long_run.py 10000 20
"""

import multiprocessing
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx

from gbcore import GameBoy, Movie
from gbcore.envs.agents.rendering import png

TURNS = 20
POLL_SECONDS = 0.25  # as the dashboard does


def watch(url: str, viewers: int, is_on, requests) -> None:
    os.nice(19)  # they stand in for browsers on other computers
    limits = httpx.Limits(keepalive_expiry=2)  # sooner than the server hangs up on an idle one
    clients = [httpx.Client(base_url=url, trust_env=False, limits=limits) for _ in range(viewers)]
    versions = [""] * viewers
    while is_on.wait():
        began = time.monotonic()
        for index, client in enumerate(clients):
            response = client.get("/watch", params={"after": versions[index]}).raise_for_status()
            if response.status_code == 200:
                versions[index] = response.text.split('"', 4)[3]
        requests.value += viewers
        time.sleep(max(began + POLL_SECONDS - time.monotonic(), 0))


def any_action(seen: dict, luck: random.Random) -> dict:
    offers = [it for it in seen["actions"] if it["name"] not in ("walk_to", "hold")]
    offer, arguments = luck.choice(offers), {}
    for name in offer["parameters"]["required"]:
        schema = offer["parameters"]["properties"][name]
        arguments[name] = luck.choice(schema.get("enum") or schema.get("examples") or ["a", "b"])
    return {"name": offer["name"], "arguments": arguments}


def memory_in_mib(pid: int) -> float:
    return int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


def main(actions: int, viewers: int, folder: Path) -> None:
    command = [sys.executable, "-m", "gbcore", "serve", "--start=village", "--port=0"]
    server = subprocess.Popen([*command, f"--out={folder}"], stderr=subprocess.PIPE, text=True)
    try:
        url = next(line.split()[-1] for line in server.stderr if line.startswith("Watch"))
        is_on, requests = multiprocessing.Event(), multiprocessing.Value("q")
        crowd = multiprocessing.Process(target=watch, args=(url, viewers, is_on, requests))
        crowd.start()
        client, luck = httpx.Client(base_url=url, trust_env=False), random.Random(0)
        seen, rates, memory = client.get("/observation").json(), {True: [], False: []}, []
        for turn in range(2 * TURNS):
            is_watched = turn % 2 == 1  # the watched turns alone make up the count
            (is_on.set if is_watched else is_on.clear)()
            began, first = time.perf_counter(), seen["id"]
            while seen["id"] < first + actions // TURNS:
                body = {"action": any_action(seen, luck), "id": f"{seen['id']}/{luck.random()}"}
                seen = client.post("/action", json=body).json()["observation"]
            rates[is_watched].append(time.perf_counter() - began)
            memory.append(memory_in_mib(server.pid))
        assert crowd.is_alive(), "the viewers stopped"
        crowd.kill()
    finally:
        server.terminate()
        server.wait()
    movie, gb = Movie.load(folder / "movie.gbm"), GameBoy("demo")
    movie.play(gb)
    is_same = png(gb) == (folder / f"screens/{seen['id']:06}.png").read_bytes()
    print(
        f"{seen['id']:,} actions, {actions:,} with {viewers} viewers ({requests.value:,} requests)"
    )
    print("MiB at each tenth:", *(f"{each:.1f}" for each in memory[3::4]))
    for name, is_watched in (("alone", False), ("watched", True)):
        print(f"ms an action, {name}: {1000 * sum(rates[is_watched]) / actions:.2f}")
    print(f"The movie replayed {movie.frames:,} frames; the last picture is the same: {is_same}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(int(sys.argv[1]), int(sys.argv[2]), Path(name))
