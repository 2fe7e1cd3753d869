(** Prints the main statements, and the axioms on which they rest. *)

From Levis Require Import Radii Plans Optimal Empirical.

Check @confidence_containment.
Print Assumptions confidence_containment.

Check @martingale_concentration.
Print Assumptions martingale_concentration.

Check @bellman_uniqueness.
Print Assumptions bellman_uniqueness.

Check @empirical_containment.
Print Assumptions empirical_containment.
