"""The inner minimization of DEVI: the least ⟨θ, φ⟩ over an ellipsoid cut by the polytope 𝓑.

`program` defines it, in one screen. A reader must trust `polytope`, `exact`, `region`, `certificate` and
`minimize`. The other modules only propose: a mistake there can cost time or an answer, but changes no value.
"""
