"""The inner minimization of DEVI: the least ⟨θ, φ⟩ over an ellipsoid cut by the polytope 𝓑.

Read in this order: `polytope`, `region`, `certificate`, `minimize`. Nothing that `emptiness`, `program`,
`face`, `polish` or `reuse` finds is believed until the certificate accepts it.
"""
