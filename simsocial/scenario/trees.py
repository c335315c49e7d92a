"""The thread models that a scenario can name, and the thread paper's four sites."""

from typing import Any

Tree = Any
