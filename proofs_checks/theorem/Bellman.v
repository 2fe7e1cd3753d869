(** What the regret proof uses of V*. *)

From Levis Require Export Values.

Class bellman_facts {Task : task} {Truth : truth} : Prop := {
  optimal_value_nonnegative : forall s, (s < states)%nat -> 0 <= optimal_value s;
  optimal_value_attained : forall s, (s < states)%nat -> s <> goal ->
    exists a, (a < actions)%nat /\ optimal_q s a = optimal_value s }.
