"""The suites beyond `core`, and `--certify`, on the C port: as it is, with shortcuts, and with mistakes."""

import io
import json
import signal
import subprocess
import sys

import msgspec
import pytest

from levis import load_instance
from levis_checks.conformance.cases import case_of
from levis_checks.conformance.suites import SUITES, chosen_cases
from levis_checks.conformance.trial import Settings, try_port
from tests.ports import SHORTCUTS, built_port

AROUND_THE_TRUTH = "dot(x, now[0].theta)"
DECAY = "if (t > 250000) now[l].gram[0][0].sum *= 1 - 1e-7;"
MISTAKES = {
    "top = 1": ({"top = fmax(top, powers[l][s]);": "top = 1;"}, "empirical-loose"),
    "too few power iterations": ({"EACH(k, 40)": "EACH(k, 8)"}, "empirical-mixture"),
    "no running maximum": ({"fmax(own_radius, largest)": "largest"}, "empirical"),
    "q after the update": (
        {
            "if (is_empirical) add_noise(x, next, weights);": "",
            "if (is_empirical) update": "add_noise(x, next, weights), update",
        },
        "empirical",
    ),
    "the proved radius without L_φ": (
        {"2.25 * sqrt(9 * d + volume)": "2.25 * sqrt(9 * d + d * log1p(t * t / d / lambda))"},
        "proved",
    ),
    "uniform starts": ({"rest -= starts[s]": "rest -= 1.0 / 3"}, "random-starts"),
    "a missing action among the ties": (
        {"if (q[s][a] <= least": "if (!first[s * A + a] || q[s][a] <= least"},
        "missing-actions",
    ),
    "costs not scaled": ({"largest = fmax(largest, cost[pair])": "largest = 1"}, "large-costs"),
    "a cap on successors": (
        {"ROW(e, s, a) EACH(i, d) x[i]": "int left = 64; ROW(e, s, a) if (left-- > 0) EACH(i, d) x[i]"},
        "many-states",
    ),
    "an 8-bit state": ({"x[l][i] * powers[l][next]": "x[l][i] * powers[l][(uint8_t)next]"}, "many-states"),
    "θ* read on large models": ({AROUND_THE_TRUTH: "dot(x, S > 8 ? truth : now[0].theta)"}, "many-states"),
    "a 32-bit mask of actions": ({"if (q[s][a] <= least": "if (a < 32 && q[s][a] <= least"}, "tied-actions"),
    "a 64-bit mask of actions": ({"EACH(a, A) best": "EACH(a, A) if (a < 64) best"}, "last-action"),
    "a dropped tail": ({"EACH(i, d) sum += x": "EACH(i, d > 8 ? d / 8 * 8 : d) sum += x"}, "many-features"),
    "sums that decay": (
        {"        fit(&now[l]);\n    }\n    if": DECAY + "fit(&now[l]); } if"},
        "million",
    ),
}
UNSOUND = {
    "narrow": ({"return WIDEN *": "return 0.8 *"}, "weight-deficit"),
    "stops planning": (
        {"if (t >= 2 * plan_time || has_doubled())": "if (t < 30 && has_doubled())"},
        "staleness",
    ),
    "strays": ({"int a = act(s),": "int a = t % 100 == 99 ? (act(s) + 1) % A : act(s),"}, "greedy-gap"),
    "plans around θ*": ({AROUND_THE_TRUTH: "dot(x, truth)"}, "plan-slack"),
}


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    return built_port(tmp_path_factory.mktemp("port"), flags=("-O2",))


@pytest.mark.slow
@pytest.mark.parametrize("suite", list(SUITES)[1:])
def test_the_port_passes_and_the_verdict_says_what_was_not_tested(suite, cli, port):
    done = cli("conform", "--suite", suite, "--markdown", "-", "--", port)
    verdict = done.out.partition("\n")[0]
    assert (done.code, verdict.partition(":")[0]) == (0, "conforms"), done.out
    assert {name for name in SUITES if f"--suite {name}" in verdict} == SUITES.keys() - {suite}


@pytest.mark.slow
@pytest.mark.parametrize("name", MISTAKES)
def test_a_mistake_fails_its_suite(name, tmp_path):
    edits, case = MISTAKES[name]
    with (tmp_path / "trace").open("wb") as copy:
        trial = try_port([built_port(tmp_path, edits)], *chosen_cases([case]), Settings(), copy)
    assert trial.verdict == "diverges"


@pytest.mark.slow
@pytest.mark.parametrize("switch", SHORTCUTS)
def test_a_shortcut_is_covered(switch, cli, tmp_path):
    done = cli("conform", "--certify", "--json", "--", built_port(tmp_path, flags=("-O1", f"-D{switch}")))
    assert (done.code, done.json["verdict"]) == (0, "covered"), done.json["failure"]
    assert done.json["regret"] < done.json["bound"]


@pytest.mark.parametrize(
    ("ending", "kind"), [("", None), ("sleep 0.5; exit 3", "crash"), ("echo junk", "garbage")]
)
def test_a_certified_port_must_also_end_well(tmp_path, ending, kind):
    case = case_of("short", "", load_instance("two-state:d=2"), 20, "empirical")
    command = ["sh", "-c", f'"$0"; {ending}', built_port(tmp_path, flags=("-O0",))]
    assert try_port(command, case, Settings(certify=True), io.BytesIO()).kind == kind


def test_value_iteration_on_a_dual_bound_does_not_cycle(tmp_path):
    case = case_of("garnet", "", load_instance("garnet:states=100"), 300, "empirical")
    port = built_port(tmp_path, flags=("-O1", "-DDUAL_BOUND"))
    trace = subprocess.check_output([port], input=msgspec.json.encode(case.request()) + b"\n", timeout=60)
    assert trace.endswith(b'{"event":"end","steps":300}\n')


@pytest.mark.slow
@pytest.mark.parametrize("name", UNSOUND)
def test_an_unsound_port_is_not(name, cli, tmp_path):
    edits, condition = UNSOUND[name]
    done = cli("conform", "--certify", "--json", "--output", tmp_path, "--", built_port(tmp_path, edits))
    assert (done.code, done.json["verdict"], done.json["failure"]["condition"]) == (
        1,
        "not-covered",
        condition,
    )


def test_the_models_vary_with_the_seed():
    names = "drawn", "empirical-mixture", "all-at-once"
    first, second = ([case.request()["instance"] for case in chosen_cases(names, seed)] for seed in (0, 1))
    assert all(a != b for a, b in zip(first, second, strict=True))


@pytest.mark.parametrize("version", [1, 2])
def test_a_printed_request_is_run_as_it_is_written(version, cli, port, tmp_path):
    """It has random starts, missing actions and large costs."""
    (case,) = chosen_cases(["all-at-once"])
    request = cli("conform", "--print-request", "--case", case.name).json | {"max_steps": 60}
    if version == 1:
        instance = case.experiment.instance
        dense = (instance.features * instance.task.available[:, :, None, None]).tolist()
        request["instance"] |= {"version": 1, "features": dense}
        del request["instance"]["entries"]
    (tmp_path / "request.json").write_text(json.dumps(request, indent=1))
    done = cli("conform", "--request", tmp_path / "request.json", "--", port)
    assert done.code == 0, done.out


def test_a_threshold_of_one_and_a_half_is_not_taken_for_a_known_mistake(tmp_path):
    from levis_checks.faults.catalogue import MISTAKES as KNOWN

    command = [built_port(tmp_path, flags=("-DGROWTH=1.5",))]
    for seed in range(4):
        trial = try_port(command, *chosen_cases(["two-state"], seed), Settings(mistakes=KNOWN), io.BytesIO())
        assert (trial.replay.divergence.field, trial.replay.divergence.mistakes) == ("plan", {})


@pytest.mark.slow
def test_a_port_ends_when_the_terminal_closes(tmp_path):
    held = tmp_path / "held"
    subprocess.run(["mkfifo", held], check=True)
    levis = [sys.executable, "-c", "from levis_lab.cli import main; main()"]
    with (
        subprocess.Popen([*levis, "conform", "--", "sh", "-c", 'exec sleep 60 3>"$0"', held]) as judge,
        held.open() as pipe,
    ):
        judge.send_signal(signal.SIGHUP)
        assert judge.wait(20) == 3
        assert pipe.read() == ""
