"""An engineer's own LEVIS++: rank-one updates of the inverse, and a direct cvxpy program.

It uses nothing of levis. Run as a script, it reads an instance from standard input and prints a trace.
"""

import json
import math
import sys
from types import SimpleNamespace

import cvxpy as cp
import numpy as np


class MyAgent:
    def __init__(self, task, parameters):
        self.task, self.given, self.random = task, parameters, np.random.default_rng(0)
        self.d, levels = task.features.shape[-1], parameters.levels
        self.off_goal = (np.arange(len(task.costs)) != task.goal_state)[:, None]
        self.inverses = np.tile(np.eye(self.d) / parameters.regularization, (levels, 1, 1))
        self.responses, self.estimates = np.zeros((levels, self.d)), np.zeros((levels, self.d))
        self.t = 0
        self.adopt(np.ones_like(task.costs) * self.off_goal)

    def adopt(self, q):
        self.q, self.plan_time, self.planned_inverses = q, self.t, self.inverses
        self.growth = np.zeros(self.given.levels)  # log(det Σ / det Σ̂)
        scaled = np.clip(q.min(axis=1) / self.given.value_bound, 0, 1)
        self.powers = np.array([scaled ** (2.0**level) for level in range(self.given.levels)])

    def radius(self):
        given, t, d = self.given, self.t, self.d
        confidence = math.log(128 * (max(0, math.log(t / d)) + 2) * t**4 / given.failure_probability)
        volume = d * math.log(1 + (t * max(1, given.feature_bound)) ** 2 / (d * given.regularization))
        noise = 12 * math.sqrt(volume * confidence) + 30 * math.sqrt(d) * confidence
        return given.radius_scale * noise + max(1, math.sqrt(given.regularization) * given.theta_bound)

    def act(self, state):
        return int(self.random.choice(np.flatnonzero(self.q[state] <= self.q[state].min() + 1e-9)))

    def observe(self, state, action, next_state):
        self.t += 1
        x, radius = self.powers @ self.task.features[state, action], self.radius()
        pulled = np.einsum("lij,lj->li", self.inverses, x)
        squared_norms = np.vecdot(x, pulled)
        widths = radius * np.sqrt(np.einsum("li,lij,lj->l", x, self.planned_inverses, x))
        means = np.vecdot(x, self.estimates).clip(0, 1)
        upper = means[1:] - means[:-1] ** 2 + np.minimum(1, 2 * widths[:-1]) + np.minimum(1, widths[1:])
        weights = np.maximum(np.append(upper, 1), np.maximum(1 / self.t, np.sqrt(squared_norms / self.d)))
        self.inverses = self.inverses - np.einsum(
            "li,lj,l->lij", pulled, pulled, 1 / (weights + squared_norms)
        )
        self.responses += x * (self.powers[:, next_state] / weights)[:, None]
        self.estimates = np.einsum("lij,lj->li", self.inverses, self.responses)
        self.growth += np.log1p(squared_norms / weights)
        report = {"weights": weights.tolist(), "estimates": self.estimates.tolist()}
        if self.growth.max() >= math.log(2) or self.t >= 2 * self.plan_time:
            self.adopt(self.plan(radius))
            report |= {"radius": radius, "q": self.q.tolist()}
        return report

    def plan(self, radius):
        """Good enough for small, well-conditioned problems whose ellipsoid meets 𝓑."""
        features, costs = self.task.features, self.task.costs + self.given.perturbation
        theta, objective = cp.Variable(self.d), cp.Parameter(self.d)
        factor = np.linalg.cholesky(np.linalg.inv(self.inverses[0])).T
        constraints = [
            cp.norm(factor @ (theta - self.estimates[0])) <= radius,
            features.reshape(-1, self.d) @ theta >= 0,
            features.sum(axis=2).reshape(-1, self.d) @ theta == 1,
            features[self.task.goal_state, :, self.task.goal_state] @ theta == 1,
        ]
        problem, values = cp.Problem(cp.Minimize(objective @ theta), constraints), np.zeros(len(costs))
        while True:
            q = np.zeros_like(costs)
            for state, action in np.argwhere(np.broadcast_to(self.off_goal, costs.shape)):
                objective.value = values @ features[state, action]
                q[state, action] = costs[state, action] + (1 - 1 / self.t) * problem.solve(cp.CLARABEL)
            previous, values = values, q.min(axis=1)
            if np.abs(values - previous).max() < 1 / self.t:
                return q


def print_trace(instance, steps=100):
    parameters = {
        "value_bound": 3.0,
        "regularization": 1 / 9,
        "failure_probability": 0.01,
        "levels": 4,
        "theta_bound": 1.01,
        "feature_bound": 1.7,
        "radius_scale": 0.0002,
        "perturbation": 0.0,
    }
    features, start, goal = np.array(instance["features"]), instance["initial_state"], instance["goal_state"]
    task = SimpleNamespace(features=features, costs=np.array(instance["costs"]), goal_state=goal)
    agent, random, state = MyAgent(task, SimpleNamespace(**parameters)), np.random.default_rng(1), start
    header = {"format": "levis-trace", "version": 1, "algorithm": "levis++"}
    print(json.dumps(header | {"instance": instance, "parameters": parameters}))
    for t in range(1, steps + 1):
        action = agent.act(state)
        next_state = int(random.choice(len(features), p=features[state, action] @ instance["theta"]))
        report = agent.observe(state, action, next_state)
        plan = {key: report.pop(key) for key in ("radius", "q") if key in report}
        print(
            json.dumps(
                {"event": "step", "t": t, "state": state, "action": action, "next_state": next_state} | report
            )
        )
        if plan:
            print(json.dumps({"event": "plan", "t": t} | plan))
        state = start if next_state == goal else next_state
    print(json.dumps({"event": "end", "steps": steps}))


if __name__ == "__main__":
    print_trace(json.load(sys.stdin))
