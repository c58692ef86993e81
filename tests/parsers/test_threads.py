"""Packs are loaded on several threads at once, as by Inspect."""

import gc
import time
from concurrent.futures import ThreadPoolExecutor

from gbcore.parsers.expressions import syntax_tree


def test_expressions_are_parsed_on_several_threads():
    def change_threads(phase, info):  # as a finaliser may, in the middle of a parse
        time.sleep(0.0001)

    def parse(terms):
        return len(syntax_tree(f"[{'-(-x + 1), ' * terms}]").elts)

    sizes = range(140, 170)
    gc.callbacks.append(change_threads)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(parse, sizes)) == list(sizes)
    finally:
        gc.callbacks.remove(change_threads)
