"""Runs pytest with gpublas enabled after NumPy's import, and then writes summary.json."""

import json
import sys
from pathlib import Path

import gpublas
import numpy
import pytest

numpy.linalg.inv(numpy.eye(2) @ numpy.ones((2, 2)) + numpy.eye(2))
gpublas.enable()
status = pytest.main(sys.argv[1:])
Path("summary.json").write_text(json.dumps(gpublas.summary()))
sys.exit(status)
