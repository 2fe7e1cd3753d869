"""Every tolerance of the algorithm, with its reason. The checks keep theirs in `levis_checks.tolerances`."""

ACTION_TIE = 1e-9
"""Actions this close to the least Q tie. It is above the minimizer's error, so noise picks no action."""

TIE_SHARE_OF_COST = 1e-3
"""Nor is a tie wider than this share of the least positive cost, or cheap actions would all look alike."""

INPUT_ROUNDING = 5e-5
"""How far a file's probabilities may be from a distribution, and the rank cut-off for 𝓑's equalities.

Rounding to six decimals moves an entry by up to 5e-7, and this allows for a hundred such in one row.
"""

RANK_CUT_OFFS = (INPUT_ROUNDING, 10 * INPUT_ROUNDING, 100 * INPUT_ROUNDING)
"""A row's sum this close to the span of the others is in it. They are tried in this order."""

LARGEST_CORRECTION = 4 * INPUT_ROUNDING
"""Removing the rounding moves no probability further than this. A model that would need more is refused."""

CANCELLATION = 5e-6
"""Terms that cancel to this share of their size are equal and opposite, but for float32 or six digits.

Such a probability is 0, or a free loop would get a way out. Two such rows of 𝓑 are one equality.
"""

LAST_DIGIT = 0.99
"""A rounded or truncated number is off by less than one unit in its last digit: by at most this many."""

SMALL_PROBABILITY = 0.05
"""A larger probability is never taken for a rounded 0, unless its step is free.

A number with one decimal errs by this much.
"""

SAME_VALUE = 5e-4
"""Two readings of rounded input agree if V* and T* differ by less than this share: three significant digits.

Six decimals move V* by about 1e-6 for each step of an episode, so a much smaller share would refuse them.
"""

LEAST_DISCOUNT = 5e-7
"""Rows that all fall short of 1 by less than this were float32 once, and are not discounted."""

EXACT_INPUT = 1e-12
"""Under this, a defect in the input is float64 arithmetic and not rounding by its author."""

ROUNDOFF = 1e-14
"""The relative error of a short chain of float64 operations: 45 units in the last place."""

UNIT_ROUNDOFF = 2.0**-53
"""The relative error of storing one number in float64."""

CERTIFIED_GAP = 1e-11
"""The duality gap that a minimum may keep, per unit of objective: a tenth of the promised 1e-10."""

LARGEST_GAP = 1e-6
"""No allowance for roundoff takes the accepted gap past this. A larger gap is an error."""

LARGEST_ERROR = 1e-6
"""In the units of V, a larger gap is accepted only if it is roundoff. DEVI needs it under ε, whatever V."""

LARGEST_WEIGHT = 100.0
"""A row of 𝓑 counts as a sum of facets only up to this total weight, which multiplies their roundoff."""

EXACT_RANK = 10 * EXACT_INPUT
"""The rank cut-off for features that were not rounded: above any defect that is left uncorrected."""

FEATURE_ROUNDOFF = 10 * ROUNDOFF
"""The slope that computing features in float64 can give a constraint of 𝓑 that is meant to have none."""

NOISE_PER_DEFECT = 100.0
"""Noise in a feature may be this many times θ*'s defect, since θ* may give that feature little weight."""

EXACT_BITS = 50
"""Features show no noise if they are all multiples of 2⁻⁵⁰ of their coordinate's largest row total.

Their row sums are then exact. A number that was rounded to 53 bits is such a multiple once in eight times.
"""

SHALLOW_SLOPE = 1e-4
"""A row of 𝓑 that varies less than this on the equalities is reduced by them, in rationals.

Otherwise the `ROUNDOFF` by which a point may violate it would move a minimum by more than 1e-10.
"""

NOISY_SLIVER = ROUNDOFF / LARGEST_GAP
"""An exact 𝓑 is solved in rationals if its width over its length is under `SHALLOW_SLOPE`, or under this.

This is for features that use their last bits. Their own roundoff already blurs the tip of a wider sliver.
"""

BRACKET_WIDTH = 2.0**-80
"""The rational solver closes its bracket to this, per unit of objective: far under a float's last digit."""

SOLVER_ACTIVE = 1e-6
"""A row this close to cvxpy's point may be active. Clarabel stops at 1e-8. This only guides the repair."""

WHITENED_CONDITION = 100.0
"""Whitening is repeated until the Gram matrix is this well conditioned, which costs two digits at most."""

ROUNDS = 5
"""Of a correction that is computed in floats and applied in rationals. Each gains about 14 digits."""

DIAGONAL_LIFT = 1e-13
"""A Σ that roundoff has left singular has its diagonal raised by this share: what a long sum can lose.

That happens once λ is under the last digit of Σ, so the lift stands in for a λ that float64 cannot hold.
"""

SIMPLE_FRACTION_ULPS = 4
"""A float this many units in the last place from a simple fraction, such as 1/3, stands for that fraction."""

VALUE_BOUND_SLACK = 1e-9
"""B may be this far under B*, relatively, because other programs compute B* in floats."""

THETA_BOUND_MARGIN = 1 + 1e-6
"""The bound on ‖θ‖ over 𝓑 is raised by this factor: far above the roundoff in 𝓑's rows and its sums."""

MODEL_DAMPING = 1e-12
"""A learner solves its own model with the future counted 1 − this, so that every policy has a finite value.

That lowers V by at most this times T* of its size, and leaves a solve four digits where there is no way out.
"""

SETTLED_VALUES = 1e-13
"""Value iteration has settled once no value moves by more than this share of B: a few times its roundoff."""

SOLVED_ERROR = 1e-10
"""Floats answer for V*, Q* and T* if their relative error is proved to be under this, at every state."""

LARGEST_SOLVED_ERROR = 1e-7
"""The same, for a model that is too large for rationals. `Solution.error` says what was proved.

The bound charges each step the roundoff of V(s′) − V(s), which on a long random walk is far above the error.
"""

LEAST_STEP_ERROR = 1e-24
"""The proof of V* charges every step this share of V, so that its margin falls even along a free, exact step.

It is above the roundoff in a margin of 1e-10, and adds up to 1e-12 over 10¹² steps.
"""

TIED_STEPS = 5e-10
"""Actions that may be optimal, and whose expected times differ by less than this, leave T* as good as known.

Whichever of them are optimal, T* moves by at most this share. With `SOLVED_ERROR`, that is under 1e-9.
"""

KRYLOV_RESIDUAL = 1e-9
"""An iterative solve counts as converged at this relative residual. It only guides: V* is proved later."""

PROBE_FALSE_ALARM = 1e-14
"""An environment is refused if it gives an outcome a number of times that is this unlikely under its table.

With a million comparisons, one that keeps to its table is refused with a chance of 2e-8 at most.
"""

EVENT_SLACK = 2e-9
"""The fast engine finds that G or F fails when observed > bound + this × (1 + bound), as the claims do.

It is room for roundoff: at the scale 0, the radius can equal the prior's error exactly.
"""

RUNNING_ERROR_MARGIN = 1e-4
"""The fast engine computes ‖θ_l − θ*‖² once its running sum is this near the record, relatively.

The sum is renewed every 64 steps. This is far over what it drifts in those, and changes only the speed.
"""

TIGHT_MARGIN = 1.001
"""The tight radius is this many times the largest error seen, so that roundoff cannot break containment."""

NEGLIGIBLE_POWER = 1e-40
"""The fast engine reads a power of U under this, times min(1, √λ), as 0.

It would change no weight or estimate by a last digit, and its products would be subnormal, which is slow.
"""

FLOAT_SLICE_AMPLIFICATION = 1e4
"""The fast engine slices an ellipsoid in float64 if that amplifies roundoff by less than this.

θ is then off by about 1e-12 of its size, which is under `CERTIFIED_GAP`. Otherwise it uses rationals.
"""

EIGENVALUE_BRACKET = 1e-10
"""The fast engine finds the empirical radius's κ from above, to within this share of it.

That is about what roundoff does to the eigenvalue once Σ has a condition number of 1e6.
"""
