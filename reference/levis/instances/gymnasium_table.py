"""The table of a Gymnasium toy-text environment, and whether the environment keeps to it.

`P[s][a]` lists (probability, successor, reward, terminated). Nothing in Gymnasium ties `step` to that table,
and a wrapper or a subclass may change what happens. V* of the table would then be V* of something else.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from copy import deepcopy
from typing import Any

import numpy as np
from scipy import special

from levis import limits
from levis.errors import InputError
from levis.tolerances import INPUT_ROUNDING, PROBE_FALSE_ALARM
from levis.validation import as_array, refuse_where, require_integer

Outcome = tuple[float, int, float, bool]
Table = dict[int, dict[int, list[Outcome]]]
Starts = dict[int, float]

HARMLESS_WRAPPERS = ("gymnasium.wrappers.common.", "gymnasium.wrappers.rendering.", "gymnasium.core.Wrapper.")
OBSERVATION_WRAPPERS = ("gymnasium.core.ObservationWrapper.",)
KNOWN_ENVIRONMENTS = ("gymnasium.envs.toy_text.", "gymnasium.core.Env.")
PROBE_STEPS, PROBE_EPISODE = 20_000, 200


def read_environment(environment: Any) -> tuple[Table, Starts]:
    """The table and the start distribution. Refuses an environment that is seen to do something else."""
    inner: Any = getattr(environment, "unwrapped", None)
    if not (hasattr(inner, "P") and hasattr(inner, "initial_state_distrib")):
        raise InputError(f"environments: {environment} has no table P and initial_state_distrib")
    require_plain(environment, HARMLESS_WRAPPERS + OBSERVATION_WRAPPERS)
    table, starts = _table(inner.P), _starts(inner.initial_state_distrib)
    successors = {
        each[1] for row in table.values() for listed in row.values() for each in listed if not each[3]
    }
    for observation in (starts.keys() | successors) - table.keys():
        raise InputError(
            f"P[{observation}] is missing, though it can occur; observations are numbered from 0"
        )
    if hasattr(inner, "step") and _own_code(inner, KNOWN_ENVIRONMENTS):
        _require_table_is_kept(inner, table, starts)
    return table, starts


def require_plain(environment: Any, harmless: tuple[str, ...] = HARMLESS_WRAPPERS) -> None:
    """Refuse a wrapper that may change a step, and Taxi's fickle passenger."""
    inner = getattr(environment, "unwrapped", environment)
    while environment is not inner and hasattr(environment, "env"):
        if _own_code(environment, harmless):
            raise InputError(
                f"environments: the wrapper {type(environment).__name__} may change rewards, actions or "
                "observations, which the table P would not show; give environment.unwrapped, and say in "
                "`cost` what the wrapper does to a reward"
            )
        environment = environment.env
    if getattr(inner, "fickle_passenger", False) and getattr(inner, "fickle_probability", 1) > 0:
        raise InputError("environments: a fickle passenger's change of mind is not in the table P")


def _own_code(environment: Any, known: tuple[str, ...]) -> bool:
    """Whether `step` or `reset` is defined anywhere but in the `known` places."""
    methods = (getattr(environment, name, None) for name in ("step", "reset"))
    places = (f"{getattr(each, '__module__', '')}.{getattr(each, '__qualname__', '')}" for each in methods)
    return not all(place.startswith(known) for place in places)


def _table(given: Any) -> Table:
    table: Table = {}
    for state, row in _numbered("P", given):
        table[state] = {}
        for action, listed in _numbered(f"P[{state}]", row):
            try:
                outcomes = [
                    (float(p), int(to), float(reward), bool(ended)) for p, to, reward, ended in listed
                ]
            except (TypeError, ValueError):
                raise InputError(
                    f"P[{state}][{action}]: expected a list of (probability, successor, reward, terminated)"
                ) from None
            chances = [outcome[0] for outcome in outcomes]
            if any(chances):
                if not (min(chances) >= 0 and abs(sum(chances) - 1) <= INPUT_ROUNDING):
                    raise InputError(
                        f"P[{state}][{action}]: the probabilities {chances} are no distribution; "
                        "if rounding is the cause, give at least six decimals"
                    )
                table[state][action] = outcomes
    return table


def _numbered(field: str, given: Any) -> Iterable[tuple[int, Any]]:
    if not isinstance(given, Iterable | None):
        raise InputError(f"{field}: expected a list or a dictionary, found {given!r:.60}")
    for key, value in (
        given.items() if isinstance(given, Mapping) else enumerate(() if given is None else given)
    ):
        require_integer(f"{field}: the key", key, 0, limits.STEPS)
        yield int(key), () if value is None else value


def _starts(given: Any) -> Starts:
    chances = as_array("initial_state_distrib", given, ("observation",))
    refuse_where("initial_state_distrib", chances, chances < 0, "is a negative probability")
    if abs(chances.sum() - 1) > INPUT_ROUNDING:
        raise InputError(f"initial_state_distrib: the sum {chances.sum():.9g} is not 1")
    return {int(start): float(chances[start]) for start in np.flatnonzero(chances)}


def _require_table_is_kept(inner: Any, table: Table, starts: Starts) -> None:
    """Play a copy at random. What it does must be listed, and about as often as the table says."""
    name = type(inner).__name__
    try:
        seen = _play(deepcopy(inner), table)
    except NotImplementedError:
        return
    except Exception as error:  # the user's code may raise anything
        raise InputError(
            f"environments: a copy of {name} could not be played against its table P: {error!r}"
        ) from error
    for pair, counts in seen.items():
        listed = table[pair[0]][pair[1]] if pair else [(p, start, 0.0, False) for start, p in starts.items()]
        chances: dict[Any, float] = dict.fromkeys(counts, 0.0)
        for chance, *result in listed:
            chances[_result(*result)] = chances.get(_result(*result), 0.0) + chance
        for result, chance in chances.items():
            if _is_implausible(counts[result], counts.total(), min(chance, 1.0)):
                where = f"P[{pair[0]}][{pair[1]}]" if pair else "initial_state_distrib"
                raise InputError(
                    f"environments: the {'step' if pair else 'reset'} of {name} is not its table: it gave "
                    f"(successor, reward, terminated) = {result} in {counts[result]} of {counts.total()} "
                    f"tries, where {where} has the probability {chance:.6g}"
                )


def _play(environment: Any, table: Table) -> dict[tuple[int, ...], Counter[Any]]:
    """What followed each (s, a), and under () what followed a reset."""
    generator, seen = np.random.default_rng(0), dict[tuple[int, ...], Counter[Any]]()
    vars(environment).update(render_mode=None)
    environment.reset(seed=1)
    state = None
    for t in range(PROBE_STEPS):
        if state is None or t % PROBE_EPISODE == 0 or not table.get(state):
            pair: tuple[int, ...] = ()
            result = _result(environment.reset()[0], 0.0, False)
        else:
            actions = list(table[state])
            pair = state, actions[int(generator.random() * len(actions))]
            result = _result(*environment.step(pair[1])[:3])
        seen.setdefault(pair, Counter())[result] += 1
        state = result[0]
    return seen


def _result(successor: Any, reward: Any, ended: Any) -> tuple[int | None, float, bool]:
    """An outcome without what does not count: where a terminating step lands, and a reward's last digits."""
    return None if ended else int(successor), float(np.float32(reward)), bool(ended)


def _is_implausible(count: int, tries: int, chance: float) -> bool:
    """By Chernoff's bound on either tail of the binomial."""
    share = count / tries
    divergence = special.rel_entr(share, chance) + special.rel_entr(
        1 - share, max(1 - chance, INPUT_ROUNDING)
    )
    return bool(np.exp(-tries * divergence) < PROBE_FALSE_ALARM)
