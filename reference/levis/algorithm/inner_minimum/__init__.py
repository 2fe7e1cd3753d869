"""The inner minimization of DEVI: the least ⟨θ, φ⟩ over an ellipsoid cut by the polytope 𝓑.

DEVI calls a `Minimizer` on `region.intersect(…)`. `minimize.minimize_each` is the plain one, with a cvxpy
solve for each minimum. The default, `reuse.FaceReuse`, first tries the closed form on faces that it has met.
A face is the set of 𝓑's constraints that are tight at a minimum.

`program` states it for cvxpy. `polytope`, with `equalities` and `sliver`, and then `region` set it up.
`minimize` returns only answers that pass `certificate`, or that `rational` proves. The other files only
propose answers: a mistake there can cost time or an answer, but changes no value.
"""
