"""One case in one process. Each trial draws new inputs, calls every side on them, and checks what each left."""

from __future__ import annotations

import contextlib
import functools
import gc
import math
import random
from collections.abc import Callable, Iterator
from time import monotonic

from .arrays import Array, describe, dtype_of, library_of, widened
from .checks import Checker, Draw, Effects, Mismatch, copy_outputs, find_views
from .failures import describe_error
from .gpu import GpuFault, wait_for_gpu
from .gradients import Backward, Function
from .messages import CaseRequest, Report, Request
from .problem import Functions, Side
from .quantised import differs_at_edges
from .rounding import credible
from .seeds import seed_all
from .timers import Clock, Timed, Timers
from .trees import Arguments
from .variety import Variety

# Further inputs for the reference alone, to show the scale of a result such as a sum.
DRAWS_FOR_SCALE = 7
# Results wait in memory until the reference has run, so it is never later than this in a trial.
LATEST_PLACE_OF_REFERENCE = 4


class SideFailed(Exception):
    """The failure has been reported."""


class Trials:
    def __init__(self, request: Request, case: CaseRequest, problem: Functions, report: Report) -> None:
        self._request = request
        self._case = case
        self._problem = problem
        self._report = report
        self._checker = Checker(request["limits"])
        self._backward = Backward() if case["backward"] else None
        # The inputs must not depend on which sides take part, or a failure could not be reproduced.
        self._seeds = random.Random(f"{request['seed']} {case['id']}")
        self._random = random.Random(self._seeds.random())
        self._candidates: dict[int, Side] = {}
        self._timed: list[Timed] = []
        self._has_fixed_inputs = False
        self._is_warming_up = True
        # By side, of its last call.
        self._views: dict[int, set[str]] = {}

    @contextlib.contextmanager
    def _blaming(self, number: int, doing: str, at: str | None = None) -> Iterator[None]:
        self._report.step(self._case["id"], number, doing, at)
        try:
            yield
        except (Exception, SystemExit) as error:
            self._report.write("error", case=self._case["id"], side=number, doing=doing, **describe_error(error, at))
            self._candidates.pop(number, None)
            # After a fault the GPU is of no more use to this process, and this ends it.
            wait_for_gpu()
            raise SideFailed from None

    def _draw(self) -> tuple[Draw, int]:
        seed = self._seeds.getrandbits(31)
        with self._blaming(0, "inputs"):
            arguments = self._problem.draw(self._case["values"], seed)
            if self._has_fixed_inputs:
                arguments = _rescaled(arguments, self._seeds.uniform(0.5, 1))
            if self._backward:
                self._backward.redraw()
            return Draw(arguments), seed

    def _bind(self, function: Function, arguments: Arguments) -> Callable[[], object]:
        if self._backward:
            return self._backward.bind(function, arguments)
        return functools.partial(function, *arguments.positional, **arguments.named)

    def _call(self, side: Side, draw: Draw, seed: int, timer: Clock) -> tuple[Effects, Timed]:
        with self._blaming(side.number, "call", side.place):
            arguments = draw.lend()
            lent = arguments.leaves()
            call = self._bind(side.function, arguments)
            self._problem.states.load(side.number)
            # Sides that draw numbers themselves, as dropout does, get the same ones.
            seed_all(seed ^ 1)
            with side.scope.entered():
                result, effects, timed = timer.time(call, draw)
            effects = effects or copy_outputs(result)
            views = find_views(result, lent)
            del result, call
            for array in effects.arrays().values():
                library_of(array).spoil_freed(array)
            effects.state = self._problem.states.take(side.number)
            effects.changed = draw.take_changes()
            draw.note_entries(lent, arguments.leaves(), effects)
        # An argument that has changed was written after all.
        self._views[side.number] = set() if effects.changed else views
        timed["side"] = side.number
        return effects, timed

    def _run_on(self, wide: Arguments, seed: int) -> dict[str, Array]:
        """What the reference leaves, given arguments in higher precision."""
        reference = self._problem.side(0)
        self._report.step(self._case["id"], 0, "call", reference.place)
        seed_all(seed ^ 1)
        with reference.scope.copy().entered():
            function = self._problem.in_higher_precision(reference.function, wide)
            self._problem.states.load(0, function)
            result = self._bind(function, wide)()
        return wide.arrays() | copy_outputs(result).arrays() | self._problem.states.take(0, function)

    def _run_precisely(self, draw: Draw, seed: int, rough: Effects) -> dict[str, Array]:
        """What the reference gives in higher precision, or nothing if it cannot run so."""
        with contextlib.suppress(Exception), contextlib.ExitStack() as stack:
            for array in draw.originals.values():
                stack.enter_context(library_of(array).wide_types())
            return credible(self._run_on(draw.pristine.mapped(widened), seed), rough.arrays() | rough.state)
        return {}

    def _is_at_edges(self, path: str, side: Effects, reference: Effects, draw: Draw, seed: int) -> bool:
        got, wanted = side.arrays().get(path), reference.arrays().get(path)
        if got is None or wanted is None:
            return False
        with contextlib.suppress(Exception):
            return differs_at_edges(got, wanted, draw.pristine, lambda wide: self._run_on(wide, seed).get(path))
        return False

    def _trial(self, order: list[Side], draw: Draw, seed: int, timer: Clock) -> tuple[Effects, list[Timed]]:
        """Gives what the reference left, and the times."""
        reference: Effects | None = None
        waiting: dict[int, Effects] = {}
        times = []
        for side in order:
            effects, timed = self._call(side, draw, seed, timer)
            times.append(timed)
            if side.number == 0:
                reference = effects
                self._checker.learn(reference)
                precise = functools.cache(functools.partial(self._run_precisely, draw, seed, reference))
            else:
                waiting[side.number] = effects
            del effects
            while reference and waiting:
                self._check(*waiting.popitem(), reference, draw, seed, precise)
        assert reference is not None
        return reference, times

    def _check(
        self,
        number: int,
        effects: Effects,
        reference: Effects,
        draw: Draw,
        seed: int,
        precise: Callable[[], dict[str, Array]],
    ) -> None:
        with self._blaming(number, "check"):
            mismatch = self._checker.check(
                draw, effects, reference, precise, lambda path: self._is_at_edges(path, effects, reference, draw, seed)
            )
            if self._is_warming_up and not mismatch:
                # Once in a process is enough, and the timed calls are spared its cost.
                mismatch = self._checker.check_steps(draw, effects, reference, precise)
            effects.spoil()
        self._refuse(number, mismatch, [describe(array) for array in draw.originals.values()] if mismatch else [])

    def _refuse(self, number: int, mismatch: Mismatch | None, inputs: list[str]) -> None:
        if mismatch:
            self._report.write("mismatch", case=self._case["id"], side=number, inputs=inputs, **mismatch)
            del self._candidates[number]

    def _orders(self) -> Iterator[list[Side]]:
        """The reference takes each of its places equally often."""
        while True:
            places = list(range(min(len(self._candidates) + 1, LATEST_PLACE_OF_REFERENCE)))
            for place in self._random.sample(places, len(places)):
                order = self._random.sample(list(self._candidates.values()), len(self._candidates))
                order.insert(place, self._problem.side(0))
                yield order

    def _is_enough(self, trials: int, seconds: float) -> bool:
        calls = self._request["calls"]
        if seconds >= calls["longestSeconds"] * (len(self._candidates) + 1):
            return trials >= 2
        return (
            trials % 2 == 0
            and trials >= calls["least"]
            and (seconds >= calls["wantedSeconds"] or trials >= calls["most"])
        )

    def _warm_up(self, timers: Timers) -> tuple[Draw, Effects]:
        """Compiles and tunes, untimed. Gives inputs with the reference's results."""
        with self._blaming(0, "load"):
            reference = self._problem.side(0)
        self._problem.states.restart()
        draw, seed = self._draw()
        with self._blaming(0, "inputs"):
            # CUPTI must be on before a side captures a graph.
            timers.choose(list(draw.originals.values()))
        started = monotonic()
        first, _ = self._trial([reference], draw, seed, Clock())
        is_quick = monotonic() - started < self._request["calls"]["longestSeconds"] / DRAWS_FOR_SCALE
        for _ in range(DRAWS_FOR_SCALE if self._checker.has_small_results and is_quick else 0):
            # The candidates get the last of these, since a new draw replaces the outputs' gradients.
            self._problem.states.restart()
            draw, seed = self._draw()
            first, _ = self._trial([reference], draw, seed, Clock())

        precise = functools.cache(lambda: self._run_precisely(draw, seed, first))
        wanted = [number for number in self._case["sides"] if number > 0]
        for number in self._random.sample(wanted, len(wanted)):
            with contextlib.suppress(SideFailed):
                with self._blaming(number, "load"):
                    side = self._candidates[number] = self._problem.side(number)
                self._check(number, self._call(side, draw, seed, Clock())[0], first, draw, seed, precise)
        return draw, first

    def _next_trial(self, order: list[Side], timer: Clock, drawn: tuple[Draw, int], variety: Variety) -> bool:
        """False where a candidate failed, which may have left the inputs in any state."""
        before = len(self._candidates)
        try:
            reference, times = self._trial(order, *drawn, timer)
        except SideFailed:
            if len(self._candidates) == before:
                raise
            return False
        self._timed += times
        with self._blaming(0, "check"):
            variety.note(drawn[0], reference, functools.cache(lambda: self._run_precisely(*drawn, reference)))
        self._problem.states.advance(reference.state)
        return True

    def run(self, timers: Timers) -> None:
        draw, first = self._warm_up(timers)
        self._is_warming_up = False
        arrays = [*draw.originals.values(), *first.arrays().values()]
        timer = timers.choose(arrays)
        facts = {"dtypes": sorted(set(map(dtype_of, arrays))), "onGpu": any(map(_is_on_gpu, arrays))}
        fixed = _find_fixed(draw, self._draw()[0])
        self._has_fixed_inputs = all(fixed)
        variety = Variety(self._checker, first, any(fixed))
        del draw, arrays, first

        trials, started = 0, monotonic()
        for order in self._orders():
            if self._is_enough(trials, monotonic() - started) or (trials >= 2 and self._has_lost_all()):
                break
            trials += self._next_trial(order, timer, self._draw(), variety)
            gc.collect(0)
        timer.flush()
        for number in list(self._candidates):
            with contextlib.suppress(SideFailed), self._blaming(number, "check"):
                self._refuse(number, self._problem.states.find_damage(number), [])
        sides = [self._problem.side(0), *self._candidates.values()]
        self._report.write(
            "timed",
            case=self._case["id"],
            timer=timer.name,
            calls=self._timed,
            hasFixedOutputs=not variety.is_shown,
            unseen={number: self._problem.states.find_unseen(number) for number in self._candidates},
            views={number: sorted(self._views[number] - self._views[0]) for number in self._candidates},
            settings={side.number: _settings_of(side) for side in sides},
            **facts,
        )

    def _has_lost_all(self) -> bool:
        return not self._candidates and self._case["sides"] != [0]


def _is_on_gpu(array: Array) -> bool:
    return library_of(array).gpu_of(array) is not None


def _settings_of(side: Side) -> dict[str, str]:
    """Those that the side changed itself."""
    return {name: str(value) for name, value in side.scope.settings.items() if value != side.inherited[name]}


def _find_fixed(first: Draw, second: Draw) -> list[bool]:
    """For each array, whether both have the same."""
    others = second.originals
    return [path in others and library_of(old).is_same(old, others[path]) for path, old in first.originals.items()]


def _rescaled(arguments: Arguments, factor: float) -> Arguments:
    """For inputs that are always the same. A factor keeps signs, zeros, order and symmetry."""
    floats = [array for array in arguments.arrays().values() if "float" in dtype_of(array) and array.ndim > 0]
    by_size = sorted(floats, key=lambda array: -math.prod(array.shape))
    largest: Array = next((array for array in by_size if bool((array != 0).any())), None)
    return arguments.mapped(lambda array: array * factor if array is largest else array)


def run_case(request: Request, case: CaseRequest, problem: Functions, timers: Timers, report: Report) -> bool:
    """Says whether the process can go on."""
    try:
        Trials(request, case, problem, report).run(timers)
    except SideFailed:
        return True
    except GpuFault:
        return False
    return True
