"""The slips of someone who brings a first learner, claim or table."""

import re
import shlex
import subprocess
import sys

import pytest

FILES = {
    "trip.csv": "state,action,next_state,probability,cost\nhome,walk,work,1,3\nhome,taxi,work,1,20\n",
    "own.py": """
from levis_checks import claim

class Copying:
    claims = ("optimism",)
    def __init__(self, task, parameters, generator):
        self.q_values = 0 * task.costs
    def act(self, state):
        return 0
    def observe(self, state, action, next_state):
        self.q_values = self.q_values + [[0.5, 0], [0, 0]]

class InPlace(Copying):
    def observe(self, state, action, next_state):
        self.q_values[0, 0] += 0.5

@claim(over="plans")
def few_sweeps(plans):
    return plans.sweeps, 100

@claim(needs="G")
def false(run):
    return run.costs + 1, 0

@claim
def light(run):
    return run.weights, 100

@claim(given=lambda run: run.t < 0)
def never(run):
    return run.t, 0

@claim
def unbounded(run):
    return run.t, float("inf")

@claim
def v_under_q(run):
    return run.optimal_values, run.optimal_q_values

def at_most(steps):
    @claim
    def short(run):
        return run.t, steps
    return short

short, very_short = at_most(99), at_most(2)

class InAct(InPlace):
    def act(self, state):
        self.q_values = self.q_values.copy()
        return 0

@claim
def fifth(run):
    return run.costs[4], 1

class Misspelt(Copying):
    reads = ("value_bond",)

@claim
def small_q(run):
    return run.q_values, 1
""",
    "map.racetrack": "errorProbability 0.1\n---\n@s f@\n",
}
TRIP = "trip.csv:start=home,goal=work"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        (tmp_path / name).write_text(text, encoding="utf-8")


@pytest.mark.parametrize(
    ("line", "code", "text"),
    [
        ("--algorithm own.py:Copying", 1, "state 0, action 0 is state 'home', action 'walk'"),
        ("--algorithm own.py:Copying", 1, "divided by 20"),
        ("--algorithm own.py:InPlace", 3, "optimism could not be judged: the run has no plans"),
        (
            "--algorithm greedy --claim own.py:few_sweeps",
            3,
            "few_sweeps could not be judged: the run has no sweeps",
        ),
        ("--algorithm random --claim own.py:false", 3, "false could not be judged: it needs an event"),
        ("--claim own.py:never", 3, "never could not be judged: no step or plan"),
        ("--claim own.py:unbounded", 3, "unbounded could not be judged: no step or plan"),
        ("--claim own.py:v_under_q", 2, "write x[..., None] if x is by state"),
        ("--claim own.py:false", 1, "beginning with false"),
        ("--algorithm own.py:Misspelt", 2, "must be a tuple of names among value_bound"),
        ("--radius 0.1 --radius empirical", 2, "takes one --radius"),
        ("--radius=", 2, "--radius is empty"),
        ("--junit trip.csv", 2, "--junit would write over trip.csv"),
        ("--html -", 2, "--html cannot write to standard output"),
        ("--markdown report --junit ./report", 2, "two outputs go to one file"),
        ("--claim own.py:few_sweeps", 0, "no claim is violated"),
        ("--claim own.py:small_q", 2, 'write @claim(over="plans")'),
        ("--algorithm greedy --algorithm random", 2, "takes one --algorithm"),
    ],
)
def test_an_audit_says_what_went_wrong(cli, line, code, text):
    done = cli("audit", TRIP, "--episodes", 5, *line.split())
    assert (done.code, text in done.out + done.err) == (code, True), done


@pytest.mark.parametrize(
    ("algorithm", "claim", "lacking"),
    [
        ("levis++", "few_sweeps", "no sweeps"),
        ("random", "false", "needs an event"),
        ("levis++", "light", "no weights"),
    ],
)
def test_a_replay_that_cannot_judge_your_claim_is_inconclusive(cli, tmp_path, algorithm, claim, lacking):
    cli("run", TRIP, "--episodes", 5, "--algorithm", algorithm, "--trace", trace := tmp_path / "run.jsonl")
    trace.write_text(re.sub(r'"weights":\[.*?\],', "", trace.read_text()))
    done = cli("verify", trace, "--claim", f"own.py:{claim}")
    assert (done.code, cli("verify", trace).code) == (3, 0)
    assert re.match(f"inconclusive: {claim} could not be judged: .*{lacking}", done.out)


def test_a_learner_that_never_plans_gets_no_verdict_on_its_optimism(cli):
    learner = "--algorithm", "own.py:InPlace"
    cli("run", TRIP, "--episodes", 5, *learner, "--trace", "run.jsonl")
    search = "falsify", "all", "--instance", TRIP, "--examples", 3, "--workers", 0, *learner
    for done in cli("verify", "run.jsonl"), cli(*search):
        assert (done.code, "optimism could not be judged: the run has no plans" in done.out) == (3, True)


@pytest.mark.parametrize("line", ["--claim own.py:very_short", "--algorithm own.py:InAct"])
def test_the_printed_command_repeats_the_violation(cli, line):
    first = cli("audit", TRIP, "--episodes", 5, "--radius", "tight", *line.split())
    again = cli(*shlex.split(re.search("reproduce with: levis (.*)", first.out)[1]))
    assert (first.code, again.code) == (1, 1)


def test_a_trace_says_what_its_run_said_was_told(cli):
    told = cli("run", "two-state:d=2,wait=true", "--episodes", 3, "--trace", "run.jsonl", "--json").json[
        "told"
    ]
    assert cli("verify", "run.jsonl", "--json").json["told"] == told and "through ρ" in told[-1]


@pytest.fixture
def trace(cli, tmp_path):
    cli("run", TRIP, "--episodes", 5, "--trace", "run")
    return tmp_path / "run"


def test_a_claim_that_needs_more_steps_hides_no_divergence(cli, trace):
    assert cli("verify", trace, "--claim", "own.py:fifth").code == 0
    trace.write_text(trace.read_text().replace('"step","t":3', '"step","t":9'))
    done = cli("verify", trace, "--claim", "own.py:fifth")
    assert done.code == 1 and "diverges at step 3" in done.out and "fifth could not be judged" in done.out
    trace.write_text("".join(trace.read_text().splitlines(keepends=True)[:4]))
    done = cli("verify", trace, "--claim", "own.py:fifth", "--claim", "own.py:light", "--json")
    assert (done.code, list(done.json["unjudged"])) == (3, ["fifth"])


def test_a_plans_levels_must_fit_an_integer(cli, trace):
    trace.write_text(trace.read_text().replace('"plan",', f'"plan","levels":{10**400},'))
    assert cli("verify", trace).code == 2


def test_a_summary_of_several_traces_says_which_it_describes(cli, trace):
    first = cli("verify", "run", "run", "--markdown", "-").out.splitlines()[0]
    assert first.endswith("(for run; none of the 2 traces has a worse verdict)")


def test_a_report_does_not_replace_standard_input(trace):
    command, before = [sys.executable, "-c", "from levis_lab.cli import main; main()"], trace.read_bytes()
    with trace.open() as piped:
        done = subprocess.run([*command, "verify", "-", "--junit", trace], stdin=piped, check=False)
    assert (done.returncode, trace.read_bytes()) == (2, before)


def test_a_second_sweep_is_refused(cli):
    assert "takes one --sweep" in cli("compare", "two-state", "--sweep", "K=1,2", "--sweep", "d=2,3").err


def test_a_file_that_is_misused_is_named_for_what_it_is(cli):
    cli("run", TRIP, "--episodes", 1, "--trace", "run.jsonl")
    assert "this is a trace" in cli("audit", "run.jsonl").err
    assert "takes no options" in cli("solve", "map.racetrack:error=0.2").err
