(** What perturbing the costs does to V* (for Theorem 5.3). *)

From Levis Require Export Uniqueness.

Section Perturbation.
Context {Task : task} {Truth : truth} {Instance_ok : valid_instance}.

(** The perturbed task meets the same hypotheses. *)
Lemma perturbed_is_valid : forall rho, 0 <= rho -> @valid_instance (perturbed rho) Truth.
Proof.
  intros rho nonnegative. split; try apply Instance_ok; simpl.
  - intros s a is_state is_action. pose proof (cost_range s a is_state is_action). destruct (s =? goal)%nat; lra.
  - now rewrite Nat.eqb_refl.
Qed.

(** Adding ρ to each cost adds at most ρT* to V*. *)
Lemma perturbed_optimal_value : forall rho s, 0 <= rho -> (s < states)%nat ->
  @optimal_value (perturbed rho) Truth s <= optimal_value s + rho * max_steps.
Proof.
  intros rho s nonnegative. pose proof (perturbed_is_valid rho nonnegative) as valid.
  apply nearly_under_optimal_value; [auto | apply (@optimal_value_at_goal _ _ valid) |].
  intros s' a is_state is_action off_goal%Nat.eqb_neq.
  apply (Rle_trans _ _ _ (@optimal_value_under _ _ valid s' a is_state is_action)).
  unfold optimal_q. cbn [cost perturbed]. rewrite off_goal.
  change (@expected (perturbed rho)) with (@expected Task). lra.
Qed.

End Perturbation.
