"""How a model is shown: the user's names for its states and actions, and where a grid's states lie."""

from dataclasses import dataclass

from levis.arrays import Booleans, Integers


@dataclass(frozen=True)
class Labels:
    """`states[s]` and `actions[s][a]`. Both are empty if the model only has numbers."""

    states: tuple[str, ...]
    actions: tuple[tuple[str, ...], ...]

    def state(self, state: int) -> str:
        return f"state {self.states[state]!r}" if self.states else f"state {state}"

    def pair(self, state: int, action: int) -> str:
        labelled = self.states and action < len(self.actions[state])
        return f"{self.state(state)}, action {self.actions[state][action] if labelled else int(action)!r}"

    def transition(self, state: int, action: int, next_state: int) -> str:
        return f"{self.pair(state, action)}, next {self.state(next_state)}"


NO_LABELS = Labels((), ())


@dataclass(frozen=True, eq=False)
class GridMap:
    """The map of a model whose states lie in cells. The goal is the last state, and has no cell."""

    rows: tuple[str, ...]  # @ marks a wall or a hole, and f the goal
    cells: Integers  # the row and column of each state
    moves: Integers  # the direction of each action, in rows and columns
    at_rest: Booleans  # the states that stand for their cells
