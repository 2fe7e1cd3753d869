(** What perturbing the costs does to V* and T* (for Theorem 5.3). *)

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

(** Off the goal, the perturbed Q* is ρ more than the original cost and the mean of the perturbed V*. *)
Lemma perturbed_optimal_q rho s a : s <> goal ->
  @optimal_q (perturbed rho) Truth s a = cost s a + rho + expected s a (@optimal_value (perturbed rho) Truth).
Proof. intros off_goal%Nat.eqb_neq. unfold optimal_q. cbn [cost perturbed]. now rewrite off_goal. Qed.

(** It takes nothing from V*. *)
Lemma under_perturbed_value rho s : 0 <= rho -> (s < states)%nat ->
  optimal_value s <= @optimal_value (perturbed rho) Truth s.
Proof.
  intros nonnegative. revert s. pose proof (perturbed_is_valid rho nonnegative) as valid.
  apply (@under_optimal_value _ _ valid); [apply (@optimal_value_at_goal _ _ Instance_ok) |].
  intros s a is_state is_action off_goal%Nat.eqb_neq.
  apply (Rle_trans _ _ _ (@optimal_value_under _ _ Instance_ok s a is_state is_action)).
  unfold optimal_q. cbn [cost goal perturbed] in *. rewrite off_goal.
  change (@expected (perturbed rho)) with (@expected Task). lra.
Qed.

(** Nor does it add to T*: what ρ adds to V* pays ρ for each step of the new optimal policy. *)
Lemma perturbed_max_steps rho : 0 < rho -> @max_steps (perturbed rho) Truth <= max_steps.
Proof.
  intros positive. pose proof (Rlt_le _ _ positive) as nonnegative.
  set (W := @optimal_value (perturbed rho) Truth). set (added := fun s => / rho * W s + - / rho * optimal_value s).
  assert (range : forall s, (s < states)%nat -> 0 <= added s <= max_steps).
  { intros s is_state. pose proof (under_perturbed_value rho s nonnegative is_state).
    pose proof (perturbed_optimal_value rho s nonnegative is_state).
    replace (added s) with ((W s - optimal_value s) / rho) by (unfold added; field; lra).
    split; [apply divide_nonnegative | apply divide_at_most]; unfold W; lra. }
  destruct (@optimal_policy_exists _ _ (perturbed_is_valid rho nonnegative)) as [policy is_optimal].
  assert (allowed : valid_policy policy) by exact (proper_is_valid (proj1 is_optimal)).
  assert (pays : pays_for added (fun _ _ => 1) policy).
  { intros s is_state off_goal. pose proof (optimal_value_under s _ is_state (allowed s is_state)) as under.
    pose proof (@optimal_action _ _ (perturbed_is_valid rho nonnegative) policy s is_optimal is_state off_goal) as best.
    rewrite perturbed_optimal_q in best by auto. fold W in best. unfold added. rewrite expected_linear.
    unfold optimal_q in under. apply (Rmult_le_reg_l rho); auto. field_simplify; lra. }
  apply (@max_steps_least _ _ (perturbed_is_valid rho nonnegative) policy _ is_optimal). intros n s is_state.
  apply (Rle_trans _ _ _ (policy_cost_bounded allowed _ _ pays n s is_state)).
  destruct (least_attained states added) as (s' & inside%range & ->); [pose proof goal_is_state; lia |].
  specialize (range s is_state). lra.
Qed.

End Perturbation.
