"""Writes the first tutorial as a notebook: `python docs/tools/notebook.py`."""

import re
from pathlib import Path

import nbformat

PAGE = Path(__file__).parents[1] / "tutorials/play.md"


def main() -> None:
    # A notebook makes its own pictures.
    text = re.sub(r"^!\[.*\n\n| This page is also .*", "", PAGE.read_text("utf-8"), flags=re.M)
    parts = [it.strip() for it in re.split(r"^```python\n(.*?)^```", text, flags=re.S | re.M)]
    kinds = nbformat.v4.new_markdown_cell, nbformat.v4.new_code_cell
    cells = [kinds[at % 2](it, id=f"cell-{at}") for at, it in enumerate(parts) if it]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
    nbformat.write(notebook, PAGE.with_suffix(".ipynb"))


if __name__ == "__main__":
    main()
