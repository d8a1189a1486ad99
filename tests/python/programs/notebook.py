"""Executes a notebook, and prints what its last two cells show."""

import json

import nbclient
import nbformat.v4

CELLS = [
    "import numpy as np\na = np.eye(40) + 1\nexpected = np.linalg.solve(a, a[0])",
    "%load_ext gpublas",
    "assert np.allclose(np.linalg.solve(a, a[0]), expected)",
    "%unload_ext gpublas\nx = np.linalg.solve(a, a[0])",
    "import gpublas\ngpublas.summary()",
    "gpublas.info()",
]
notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in CELLS])
nbclient.NotebookClient(notebook, kernel_name="python3", startup_timeout=600).execute()
print(json.dumps([cell.outputs[-1].data for cell in notebook.cells[-2:]]))
