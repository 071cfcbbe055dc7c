from gwob_jax.bench import timing
from gwob_jax.bench.timing import Workload, time_in_turns


def test_a_drifting_machine_gives_fair_ratios_and_the_first_call_is_left_out(monkeypatch):
    clock = [0.0]
    monkeypatch.setattr(timing.time, "perf_counter", lambda: clock[0])

    def workload(cost):
        costs = iter([10 + cost])

        def call():
            clock[0] += next(costs, cost * (3 if clock[0] > 25 else 1))  # the machine turns three times slower

        return Workload("", 1, call, 1)

    quick, slow = time_in_turns([workload(0.01), workload(0.02)], seconds=4)
    assert round(quick.steps_per_second / slow.steps_per_second, 6) == 2
    assert round(quick.fastest / quick.slowest) == 3 and round(quick.compile_seconds) == 10
