(** Value functions, their features, and the least cost. *)

From Levis Require Export Sums Bounds.

Lemma time_at_least_one (h : history) : h <> [] -> 1 <= INR (length h).
Proof. intros. apply count_at_least_one. destruct h; [tauto | simpl; lia]. Qed.

Section Values.
Context {Task : task} {Truth : truth} {Instance_ok : valid_instance}.

(** ⟨φ_V, θ⟩ is the mean of V under θ. *)
Lemma dot_feature_of V s a theta : dot dimension (feature_of V s a) theta = dot states (transition theta s a) V.
Proof.
  rewrite dot_commutes. unfold feature_of. rewrite dot_of_sum. apply sum_equal. intros s' _.
  rewrite (dot_linear _ _ _ (V s') (feature s a s') 0 theta), dot_commutes by (intros; ring).
  unfold transition. ring.
Qed.

(** P(·|s,a) is a distribution. *)
Lemma true_row {s a} : (s < states)%nat -> (a < actions)%nat -> distribution states (transition true_theta s a).
Proof. intros. now apply truth_is_plausible. Qed.

Lemma values_under Q s a : (a < actions)%nat -> values Q s <= Q s a.
Proof. apply least_under. Qed.

Lemma values_attained Q s : exists a, (a < actions)%nat /\ values Q s = Q s a.
Proof. apply least_attained, some_action. Qed.

Lemma values_constant Q s c : (forall a, Q s a = c) -> values Q s = c.
Proof. intros same. now destruct (values_attained Q s) as (a & _ & ->). Qed.

Lemma dimension_at_least_one : 1 <= INR dimension.
Proof. apply count_at_least_one, some_dimension. Qed.

Lemma max_cost_nonnegative : 0 <= max_cost.
Proof. pose proof (cost_range _ _ (initial_is_state []) some_action). lra. Qed.

(** c_min is the greatest lower bound of the costs off the goal: this lemma and the next. *)
Lemma least_cost_under s a : (s < states)%nat -> (a < actions)%nat -> s <> goal -> least_cost <= cost s a.
Proof.
  intros is_state is_action off_goal. apply (Rle_trans _ _ _ (least_under _ _ s is_state)).
  destruct (Nat.eqb_spec s goal); [tauto | now apply least_under].
Qed.

Lemma least_cost_over low : low <= max_cost ->
  (forall s a, (s < states)%nat -> (a < actions)%nat -> s <> goal -> low <= cost s a) -> low <= least_cost.
Proof.
  intros ? under. unfold least_cost. pose proof goal_is_state.
  edestruct (least_attained states) as (s & is_state & ->); [lia |]. cbv beta.
  destruct (Nat.eqb_spec s goal); auto. destruct (values_attained cost s) as (a & is_action & attained).
  unfold values in attained. rewrite attained. auto.
Qed.

End Values.
