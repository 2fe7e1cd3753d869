"""A user's own claims, variants and radii."""

import json
import math
import shlex
import textwrap

import numpy as np
import pytest

import levis
from levis_checks import Auditor, ViolationError, audit, claim, verify
from levis_checks.lemmas import CLAIMS
from tests.support import DATA, experiment, play, replayed, trace_of

SMALL = "two-state:d=3"
HEAD = "import math, sys, levis, numpy as np\nfrom levis_checks import claim\n"


@claim(needs="G")
def variance_is_covered(run):
    """v_l ≤ w²_l."""
    return run.true_variances, run.weights


@claim
def frozen_gram_is_close(run):
    return run.planned_uncertainties, math.sqrt(2) * run.uncertainties


@claim()
def costs_are_halved(run):
    return np.cumsum(run.costs), run.t / 2 + 3


class Lazy(levis.LevisPlusPlus):
    def should_plan(self):
        return self.determinant_growth() >= math.log(4) or self.time_has_doubled()


def slow(t, _):
    return 1 + math.log(t)


@pytest.fixture
def saved(tmp_path):
    def save(source):
        (path := tmp_path / "my file.py").write_text(HEAD + textwrap.dedent(source).lstrip("\n"))
        return path

    return save


def test_tightness_on_another_programs_trace():
    trace = DATA / "traces" / "correct-two-state-d3.jsonl.gz"
    own = verify(trace, claims=[variance_is_covered, frozen_gram_is_close]).claims[-2:]
    assert [(each.verdict, each.tightness) for each in own] == [
        ("holds", pytest.approx(0.2409180258)),
        ("holds", pytest.approx(0.8790754484)),
    ]


def test_an_own_claim_is_judged_as_its_built_in_twin_is():
    result = audit(SMALL, 150, radius=0.0, claims=[variance_is_covered])
    own, twin = result.claim("variance_is_covered"), result.claim("noise-variance")
    assert (own.verdict, own.checks, own.tightness) == ("premise-failed", twin.checks, twin.tightness)


def test_a_violation_has_its_step_and_a_command_that_repeats_it(cli):
    with pytest.raises(ViolationError) as error:
        audit(SMALL, 20, claims=[costs_are_halved], raise_on_violation=True)
    failure = error.value.failure
    assert (error.value.claim, failure.t, failure.observed, failure.bound) == ("costs_are_halved", 7, 7, 6.5)
    repeated = cli(*shlex.split(failure.command)[1:])
    assert (repeated.code, f"costs_are_halved is violated {failure}" in repeated.out) == (1, True)


def test_the_columns_are_those_of_the_events():
    events, given = [], {"radius": 0.001, "perturbation": 0.1}
    result = audit("mixture", 20, frame=True, listener=events.append, **given)
    frame, steps = result.frame, [event for event in events if isinstance(event, levis.Step)]
    plan_times = [event.t for event in events if isinstance(event, levis.Plan)]
    assert frame["plans"].tolist() == [sum(time <= step.t for time in plan_times) for step in steps]
    assert frame["weights_1"].tolist() == [step.weights[1] for step in steps]
    assert (frame["regret"].iloc[-1], frame["costs"].sum()) == pytest.approx((result.regret, result.cost))
    plain = levis.run(levis.load_instance("mixture"), 20, parameters=result.parameters, frame=True).frame
    assert plain.equals(frame[plain.columns])
    assert audit(SMALL, 1).frame is None


@pytest.mark.parametrize("steps", [1, 3, 4, 5])  # L = 4, so that [T] and [L] can be taken for each other
def test_sides_line_up_by_the_step(steps):
    @claim
    def by_step(run):
        return np.tile(run.t[:, None], run.levels), run.t

    @claim
    def by_level(run):
        return np.tile(np.arange(run.levels), (len(run.t), 1)), np.arange(run.levels)

    @claim
    def from_the_second_step(run):
        return run.t[1:], np.where(run.t[1:] < steps, np.inf, 0)

    @claim
    def at_the_end(run):
        return run.t[-1], 0.5

    result = audit(SMALL, 9, max_steps=steps, claims=[by_step, by_level, from_the_second_step, at_the_end])
    failed_at = [each.failure and each.failure.t for each in result.claims[-4:]]
    assert failed_at == [None, None, steps if steps > 1 else None, steps]


@pytest.mark.parametrize("steps", [3, 4, 5])
def test_levels_are_not_taken_for_as_many_steps(steps):
    by_level = claim(lambda run: (run.weights.sum(axis=0), 0))
    failure = audit(SMALL, 9, max_steps=steps, levels=4, claims=[by_level]).claims[-1].failure
    assert (failure.t, failure.where) == (steps, {"level": 0})


def test_verify_ends_with_the_violations_of_a_trace_that_conforms(cli, saved, tmp_path):
    path = saved("@claim\ndef mine(run):\n    return run.t, 1\n")
    cli("run", SMALL, "--episodes", 3, "--trace", tmp_path / "run.jsonl")
    done = cli("verify", tmp_path / "run.jsonl", "--claim", f"{path}:mine")
    assert (done.code, "mine is violated" in done.out, "mine broke first" in done.out) == (1, True, True)


@pytest.mark.parametrize(
    ("name", "meant"), [("should_replan", "should_plan"), ("weights", "weigh"), ("radius", "default_radius")]
)
def test_a_misspelt_hook_gets_a_warning(name, meant):
    variant = type("Mine", (levis.LevisPlusPlus,), {name: lambda _: True})
    with pytest.warns(UserWarning, match=f"{name} is not a hook.*Did you mean {meant}"):
        levis.run(levis.load_instance(SMALL), 1, algorithm=variant)


@pytest.mark.filterwarnings("error")
def test_a_helper_of_a_hook_gets_no_warning():
    hooks = {"should_plan": lambda self: self.should_plan_early(), "should_plan_early": lambda _: True}
    outcome = levis.run(levis.load_instance(SMALL), 2, algorithm=type("Mine", (levis.LevisPlusPlus,), hooks))
    assert outcome.plans == outcome.steps


def test_a_claim_can_be_tried_on_the_random_policy():
    result = audit(SMALL, 20, algorithm="random", claims=[costs_are_halved])
    assert [each.verdict for each in result.claims] == ["holds", "violated"]


@pytest.mark.parametrize("episodes", [3, 4, 5])
def test_a_constant_side_is_not_taken_for_rows_when_it_is_as_long_as_the_run(episodes):
    @claim(over="plans", needs="G")
    def flat(plans):
        return plans.q_values.reshape(len(plans.t), -1), plans.optimal_q_values.ravel()

    result = audit("two-state:d=3", episodes, claims=[flat])
    assert (result.claim("flat").verdict, result.plans) == ("holds", episodes + 4)  # and S·A = 8


@pytest.mark.parametrize(
    ("sides", "checks"),
    [
        (lambda run: (run.t, np.arange(1, 21)), 20),  # a bound that was stored for each step
        (lambda run: (run.weights.sum(axis=0), 1e9 / int((run.t > 15).sum())), 4),  # of the whole run alone
    ],
)
def test_a_claim_need_not_make_sense_of_a_shorter_run(sides, checks):
    result = audit(SMALL, 99, max_steps=20, claims=[claim(sides)]).claim("<lambda>")
    assert (result.verdict, result.checks) == ("holds", checks)


@pytest.mark.parametrize("source", ["two-state:d=2", "two-state:d=2,wait=true"])
def test_the_command_of_an_audit_has_the_parameters_that_it_was_given(source, cli):
    given = levis.choose_parameters(
        levis.load_instance(source), 5, levels=2, regularization=5.0, value_bound=4
    )
    again = cli(*shlex.split(audit(source, 5, parameters=given).command)[1:], "--json").json
    assert again["runs"][0]["parameters"] == pytest.approx(vars(given))
    with pytest.raises(levis.InputError, match="parameters or levels, and not both"):
        audit(source, 5, parameters=given, levels=1)


MISTAKES = {
    "syntax": ("def mine(run:\n", 3, "SyntaxError"),
    "at import": ("x = 1\nimport no_such_module\n", 4, "no_such_module"),
    "exit": ("sys.exit(1)\n", 3, "SystemExit"),
    "column": ("@claim\ndef mine(run):\n    return run.weigths, 1\n", 5, "did you mean 'weights'"),
    "inside numpy": ("@claim\ndef mine(run):\n    return np.cumsum(run.t, axis=3), 1\n", 5, "axis"),
    "a comparison": ("@claim\ndef mine(run):\n    return run.t <= 1\n", 3, "(observed, bound)"),
    "shapes": ("@claim\ndef mine(run):\n    return run.weights, run.errors\n", 3, "[:, :-1]"),
    "no step axis": ("@claim\ndef mine(run):\n    return run.t[::2], 1\n", 3, "first axis"),
    "NaN": ("@claim\ndef mine(run):\n    return np.log(2.5 - run.t), 1\n", 3, "not a number at step 3"),
    "None": ("@claim\ndef mine(run):\n    return None, 1\n", 3, "real numbers"),
    "writing": ("@claim\ndef mine(run):\n    run.weights[0] = 0\n", 5, "read-only"),
    "needs": ("@claim(needs='H')\ndef mine(run): ...\n", 3, "needs"),
    "arguments": ("@claim\ndef mine(): ...\n", 3, "argument"),
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_in_a_claim_names_its_line(mistake, cli, saved):
    source, line, cause = MISTAKES[mistake]
    done = cli("audit", SMALL, "--episodes", 5, "--radius", "tight", "--claim", f"{saved(source)}:mine")
    assert done.code == 2
    assert f"my file.py, line {line}" in done.err
    assert cause in done.err


@pytest.mark.parametrize(
    ("hook", "line", "cause"),
    [
        ("def should_plan(self):\n        self.t > 3", 4, "True or False"),
        ("def should_plan(self):\n        return 1 / 0", 5, "ZeroDivisionError"),
        ("def should_plan(self):\n        return self.time_has_doubled", 4, "add ()"),
        ("def should_plan(self, extra): ...", 4, "extra"),
        ("def weigh(self, features, radius):\n        return features", 4, "levis.Moments"),
        ("def default_radius(self, t, current):\n        return -1", 4, "at least 0"),
        ("def accuracy(self):\n        return 0, 0.5", 4, "ε must be over 0"),
        ("def plan(self):\n        return [1, 2]", 4, "shape (2, 4)"),
    ],
)
def test_a_mistake_in_a_variant_names_its_line(hook, line, cause, cli, saved):
    path = saved(f"class Mine(levis.LevisPlusPlus):\n    {hook}\n")
    done = cli("run", SMALL, "--episodes", 2, "--algorithm", f"{path}:Mine")
    assert done.code == 2
    assert f"my file.py, line {line}" in done.err
    assert cause in done.err


@pytest.mark.parametrize(
    ("option", "name", "cause"),
    [
        ("--claim", ":other", "defines no other; it has plain"),
        ("--claim", ":plain", "put @claim"),
        ("--claim", "", "FILE.py:NAME"),
        ("--claim", "c.py:plain", "No such file"),
        ("--algorithm", ":plain", "act and observe"),
        ("--radius", ":plain", "line 3"),
    ],
)
def test_a_wrong_name_is_explained(option, name, cause, cli, saved):
    done = cli("audit", SMALL, "--episodes", 2, option, f"{saved('def plain(run): ...')}{name}")
    assert (done.code, cause in done.err) == (2, True), done.err


def test_a_file_from_windows_that_prints_leaves_the_json_and_the_page_whole(cli, tmp_path):
    source = (
        HEAD + '@claim\ndef mine(run):\n    "<b>t</b> ≤ t"\n    print("hello")\n    return run.t, run.t\n'
    )
    (tmp_path / "a.py").write_text(source, encoding="utf-8-sig", newline="\r\n")
    options = "--claim", f"{tmp_path}/a.py:mine", "--html", tmp_path / "a.html", "--json"
    done = cli("audit", SMALL, "--episodes", 1, "--radius", "tight", "--algorithm", "random", *options)
    assert (done.code, done.json["runs"][0]["claims"][-1]["id"]) == (0, "mine")
    assert "&lt;b&gt;t&lt;/b&gt; ≤ t" in (tmp_path / "a.html").read_text(encoding="utf-8")


def test_a_lazy_variant_inherits_the_claims_and_its_broken_premise_is_named():
    result = audit(SMALL, 100, algorithm=Lazy)
    assert [each.id for each in result.claims] == [each.id for each in CLAIMS]
    assert result.first_broken == "frozen-uncertainty"
    assert result.claim("regret-bound").rests_on[0] == "frozen-uncertainty"
    assert (result.claim("optimism").verdict, result.claim("optimism").rests_on) == ("holds", [])
    assert f"{__file__}:Lazy" in result.command or "FILE.py:NAME" in result.command


def scaled(field, factor):
    def weigh(self, features, radius):
        moments = vars(levis.LevisPlusPlus.weigh(self, features, radius))
        return levis.Moments(**moments | {field: factor * moments[field]})

    return {"weigh": weigh}


@pytest.mark.parametrize(
    ("hooks", "premise"),
    [
        ({"should_plan": lambda self: True}, "plan-trigger"),
        ({"should_plan": lambda self: self.determinant_growth() >= math.log(2)}, "plan-lifetime"),
        ({"should_plan": lambda self: False}, "plan-lifetime"),
        (scaled("squared_weights", 0.5), "weight-range"),
        (scaled("squared_weights", 2), "weight-range"),
        (scaled("errors", 0.5), "error-widths"),
        ({"plan": lambda self: 0.5 * levis.LevisPlusPlus.plan(self)}, "devi-stop"),
    ],
)
def test_each_premise_notices_the_variant_that_breaks_it(hooks, premise):
    variant = type("Variant", (levis.LevisPlusPlus,), hooks)
    assert audit(SMALL, 20, algorithm=variant, regularization=1.0).first_broken == premise


@pytest.mark.parametrize("accuracy", [(0.3, 0.2), (1e-4, 0.0), (1e-3, 0.5), (2.0, 1.0)])
def test_a_variant_is_judged_by_its_own_epsilon_and_q(accuracy):
    variant = type("Variant", (levis.LevisPlusPlus,), {"accuracy": lambda self: accuracy})
    result = audit(SMALL, 100, algorithm=variant)
    assert not result.violations
    assert result.claim("bellman-error-bound").checks and result.claim("devi-convergence").checks
    assert replayed(trace_of(experiment(algorithm=variant), 30), algorithm=variant).verdict == "conforms"


def test_an_algorithm_declares_its_claims(cli, saved):
    class Few(levis.LevisPlusPlus):
        claims = ("optimism", "weighting")
        waived = ("recursion",)

    result = audit(SMALL, 3, algorithm=Few)
    assert {"optimism", "confidence-containment", "noise-size"} <= {each.id for each in result.claims}
    assert {"recursion", "damping-sum"} <= set(result.not_applicable)
    path = saved(
        "class Mine(levis.LevisPlusPlus):\n    claims = ()\nclass Typo(Mine):\n    claims = ('optimsm',)"
    )
    assert [each.id for each in audit(SMALL, 2, algorithm=f"{path}:Mine").claims] == ["bellman-uniqueness"]
    assert cli("audit", SMALL, "--episodes", 2, "--algorithm", f"{path}:Typo").code == 2


def test_a_trace_names_own_code_but_never_loads_it(cli, saved, tmp_path):
    lines = trace_of(experiment(algorithm=Lazy, radius=slow), 60)
    assert replayed(lines, algorithm=Lazy, radius=slow).verdict == "conforms"
    assert replayed(lines, algorithm="levis++", radius=slow).divergence.field == "plan"
    for given, remedy in (({"radius": slow}, "--algorithm"), ({"algorithm": Lazy}, "--radius")):
        with pytest.raises(levis.InputError, match=remedy):
            replayed(lines, **given)
    sprung = tmp_path / "sprung"
    trap = f"{saved(f'open({str(sprung)!r}, chr(119))')}:Mine"
    for header in ({"algorithm": trap}, {"parameters": lines[0]["parameters"] | {"radius_scale": trap}}):
        (tmp_path / "t.jsonl").write_text(json.dumps(trace_of(experiment(), 1)[0] | header) + "\n")
        assert cli("verify", tmp_path / "t.jsonl").code == 2
    assert not sprung.exists()


class Counting:
    def __init__(self, task, parameters):
        self.calls = 0

    def __call__(self, t, regression):
        self.calls += 1
        return 1 + self.calls / 1000


@pytest.mark.parametrize("radius", ["paper", "tight", 0.001, "0.001", slow, Counting])
def test_a_radius_means_the_same_to_run_and_audit(radius):
    ran, audited = levis.run(levis.load_instance(SMALL), 20, radius=radius), audit(SMALL, 20, radius=radius)
    assert vars(ran).items() <= {key: vars(audited)[key] for key in vars(ran)}.items()


@pytest.mark.parametrize("radius", ["wide", True, [1], -1.0, math.nan])
def test_what_is_no_radius_is_refused(radius):
    with pytest.raises(levis.InputError, match="radius"):
        levis.run(levis.load_instance(SMALL), 1, radius=radius)


def test_verify_vouches_only_for_what_the_trace_contains():
    lines = trace_of(experiment(radius="tight"), 60)
    bare = [{key: line[key] for key in line if key not in ("weights", "estimates")} for line in lines]
    whole, little = (
        {each.id for each in replayed(trace, claims=[variance_is_covered]).claims if not each.checks}
        for trace in (lines, bare)
    )
    assert {"devi-convergence", "devi-stop", "variance-error-bound", "error-sum"} <= whole
    assert {"confidence-containment", "noise-size", "weight-range", "variance_is_covered"} <= little - whole
    assert "optimism" not in little


@pytest.mark.slow
def test_theorem_5_3_does_not_hold_tightly_for_the_worst_agent():
    class Worst(levis.LevisPlusPlus):
        def act(self, state):
            return int(levis.solve(levis.load_instance(SMALL)).q_values[state].argmax())

    result = audit(SMALL, 30, algorithm=Worst, perturbation=0.01).claim("perturbed-regret-bound")
    assert (result.verdict, result.tightness < 0.1) == ("vacuous", True)


def test_reprs_fit_a_few_lines():
    given = experiment()
    play(given, 5, auditor := Auditor(given, keep_steps=True))
    shown = audit(SMALL, 3, algorithm=Lazy), *auditor.results(), auditor.run(), given, variance_is_covered
    assert max(len(repr(each)) for each in (*shown, replayed(trace_of(given, 3)))) < 200
