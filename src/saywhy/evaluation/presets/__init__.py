"""Published experiments, by name. Each module has a `PLAN`, and `exhibits` for its tables and figures."""

from collections.abc import Callable

from saywhy.errors import SaywhyError
from saywhy.evaluation.exhibits import Exhibit
from saywhy.evaluation.plan import Plan
from saywhy.evaluation.presets import chen_chen, shepitsen_tomuro
from saywhy.evaluation.results import Results

PRESETS = {
    "chen-chen": chen_chen,
    "shepitsen-tomuro": shepitsen_tomuro,
}


def find_preset(name: str) -> tuple[Plan, Callable[[Results], list[Exhibit]]]:
    if name not in PRESETS:
        raise SaywhyError(f"unknown preset {name!r}; choose from {', '.join(PRESETS)}")
    return PRESETS[name].PLAN, PRESETS[name].exhibits
