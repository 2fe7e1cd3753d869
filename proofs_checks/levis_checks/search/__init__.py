"""The search for counterexamples. It knows no lemma: claims are handed in. See `docs/falsify.md`.

An `Example` is a model, the learner's parameters, a strategy for the path, and a length. Playing one gives a
`Trial`. `climbing` proposes examples from the best trials so far, and `shrinking` simplifies a violation.
"""
