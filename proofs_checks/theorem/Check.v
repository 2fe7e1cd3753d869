(** Prints the main statements, and the axioms on which they rest. *)

From Levis Require Import Main Printed TwoState Empirical.

(** Show which task and which radius each statement is about. *)
Arguments probability : clear implicits.
Arguments valid_solver : clear implicits.

Check @regret_bound.
Print Assumptions regret_bound.

Check @perturbed_regret_bound.
Print Assumptions perturbed_regret_bound.

Check @running_regret_bound.
Print Assumptions running_regret_bound.

Check @two_state_regret_bound.
Print Assumptions two_state_regret_bound.

Check @two_state_perturbed_regret_bound.
Print Assumptions two_state_perturbed_regret_bound.

Check @confidence_containment.
Print Assumptions confidence_containment.

Check @martingale_concentration.
Print Assumptions martingale_concentration.

Check @bellman_uniqueness.
Print Assumptions bellman_uniqueness.

Check @empirical_containment.
Print Assumptions empirical_containment.

Check @empirical_regret_bound.
Print Assumptions empirical_regret_bound.
