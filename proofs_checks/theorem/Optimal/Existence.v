(** Lemma 3.3, first half: an optimal proper policy exists, and V* solves Bellman's equation.

    Among the finitely many proper policies, take one whose values have the least sum. No action improves on it,
    since a strict improvement is proper too. So zero costs are allowed. *)

From Levis Require Export Evaluation.

(** A score that depends on n choices, each among m, has a least value on any nonempty set. *)
Lemma finite_minimum (score : (nat -> nat) -> R) m n : forall set : (nat -> nat) -> Prop,
  (exists p, set p) -> (forall p i, set p -> (i < n)%nat -> (p i < m)%nat) ->
  (forall p q, set p -> set q -> (forall i, (i < n)%nat -> p i = q i) -> score p <= score q) ->
  exists best, set best /\ forall p, set p -> score best <= score p.
Proof.
  induction n as [| n IH]; intros set [some inside] ranged local.
  { exists some. split; auto. intros. apply local; auto. lia. }
  enough (forall k, exists best, set best /\ forall p, set p -> (p n < k)%nat -> score best <= score p) as up_to.
  { destruct (up_to m) as (best & member & lowest). exists best. auto. }
  induction k as [| k (best & member & lowest)]; [exists some; split; [auto | lia] |].
  destruct (classic (exists p, set p /\ p n = k)) as [used | unused].
  - destruct (IH _ used) as (rival & [rival_member _] & rival_lowest); [intros p i []; auto | |].
    { intros p q [] [] same. apply local; auto. intros i ?. destruct (Nat.eq_dec i n); [congruence | apply same; lia]. }
    destruct (Rle_dec (score best) (score rival)); [exists best | exists rival]; split; auto.
    all: intros p is_member ?; destruct (Nat.eq_dec (p n) k) as [last |];
      [specialize (rival_lowest p (conj is_member last)) | specialize (lowest p is_member ltac:(lia))]; lra.
  - exists best. split; auto. intros p is_member ?. apply lowest; auto.
    destruct (Nat.eq_dec (p n) k); [destruct unused; eauto | lia].
Qed.

Section Existence.
Context {Task : task} {Truth : truth} {Instance_ok : valid_instance}.

(** * Policy improvement *)

Section Improvement.
Variables (policy : nat -> nat) (state action : nat).
Hypothesis is_proper : proper policy.
Hypothesis is_state : (state < states)%nat.
Hypothesis is_action : (action < actions)%nat.
Let V := policy_value policy.
Hypothesis improves : cost state action + expected state action V < V state.

Let improved (s : nat) : nat := if (s =? state)%nat then action else policy s.

Local Lemma improved_is_valid : valid_policy improved.
Proof. intros s ?. unfold improved. destruct (s =? state)%nat; [auto | now apply is_proper]. Qed.

Local Lemma improved_is_paid : pays_for V cost improved.
Proof.
  intros s ? ?. unfold improved. destruct (Nat.eqb_spec s state) as [-> |]; [lra |].
  right. symmetry. now apply policy_value_equation.
Qed.

(** If W pays for the old steps, W plus a large multiple of V pays for the new. *)
Local Lemma improved_is_proper : proper improved.
Proof.
  destruct (proper_is_paid is_proper) as [W pays]. pose proof (cost_range _ _ is_state is_action).
  set (loss := 1 + expected state action W - W state). set (gain := V state - expected state action V).
  assert (0 <= Rabs loss / gain) by (apply divide_nonnegative; [apply Rabs_pos | unfold gain; lra]).
  assert (loss <= Rabs loss / gain * gain) by (field_simplify; [apply Rle_abs | unfold gain; lra]).
  apply (proper_if_paid improved_is_valid (fun s => 1 * W s + Rabs loss / gain * V s)).
  intros s inside off_goal. rewrite expected_linear. specialize (pays s inside off_goal).
  pose proof (improved_is_paid s inside off_goal). pose proof (cost_range s _ inside (improved_is_valid s inside)).
  unfold improved in *. destruct (Nat.eqb_spec s state) as [-> |]; [unfold loss, gain in *; lra | nra].
Qed.

(** A strict improvement at one state gives a proper policy whose values have a smaller sum. *)
Lemma policy_improvement : state <> goal ->
  exists better, proper better /\ sum states (policy_value better) < sum states V.
Proof.
  intros off_goal. exists improved. split; [apply improved_is_proper |]. set (V' := policy_value improved).
  pose proof (policy_value_least improved_is_proper V (policy_value_at_goal is_proper) improved_is_paid) as lower.
  assert (V' state < V state).
  { unfold V'. rewrite (policy_value_equation improved_is_proper) by auto. unfold improved at 1 2.
    rewrite Nat.eqb_refl. pose proof (expected_monotone _ _ _ _ is_state is_action lower). lra. }
  enough (V state + -1 * V' state <= sum states (fun s => V s + -1 * V' s)) as gain
    by (rewrite sum_add, sum_scale in gain; lra).
  apply (term_under_sum _ (fun s => V s + -1 * V' s)); auto. intros s inside%lower. unfold V'. lra.
Qed.
End Improvement.

(** Some proper policy cannot be improved at any state. *)
Lemma unimprovable_policy : exists policy, proper policy /\
  forall s a, (s < states)%nat -> (a < actions)%nat -> s <> goal ->
    policy_value policy s <= cost s a + expected s a (policy_value policy).
Proof.
  destruct (finite_minimum (fun p => sum states (policy_value p)) actions states proper some_proper_policy)
    as (best & is_proper & lowest).
  - intros p s is_proper. now apply proper_is_valid.
  - intros p q p_proper q_proper same. apply sum_monotone, policy_value_least; auto using policy_value_at_goal.
    intros s ? ?. rewrite same, (policy_value_equation q_proper s) by auto. apply Rle_refl.
  - exists best. split; auto. intros s a is_state is_action off_goal. apply Rnot_lt_le. intros improves.
    destruct (policy_improvement best s a) as (better & better_proper%lowest & smaller); auto. lra.
Qed.

(** * V* *)

(** V* is the greatest lower bound of the V^π. *)
Lemma optimal_value_greatest s low : (s < states)%nat ->
  low <= optimal_value s <-> forall policy, proper policy -> low <= policy_value policy s.
Proof.
  intros is_state.
  assert (unique : forall policy v, proper policy -> has_value policy s v -> v = policy_value policy s).
  { intros policy v is_proper converges. now apply (UL_sequence _ _ _ converges), policy_has_value. }
  unfold optimal_value. rewrite infimum_spec.
  - split; [eauto using policy_has_value |]. intros under v (policy & ? & ->%unique); auto.
  - destruct some_proper_policy as [policy ?]. eauto using policy_has_value.
  - exists 0. intros v (policy & ? & ->%unique); auto using policy_value_nonnegative.
Qed.

(** V* ≤ V^π. *)
Lemma optimal_value_least policy s : proper policy -> (s < states)%nat -> optimal_value s <= policy_value policy s.
Proof. intros ? ?. apply optimal_value_greatest; auto using Rle_refl. Qed.

(** V* ≥ 0. *)
Lemma optimal_value_nonnegative : forall s, (s < states)%nat -> 0 <= optimal_value s.
Proof. intros. apply optimal_value_greatest; auto using policy_value_nonnegative. Qed.

(** V*(g) = 0. *)
Lemma optimal_value_at_goal : optimal_value goal = 0.
Proof.
  destruct some_proper_policy as [policy is_proper]. pose proof goal_is_state.
  apply Rle_antisym; [rewrite <- (policy_value_at_goal is_proper) |];
    auto using optimal_value_least, optimal_value_nonnegative.
Qed.

(** What no action improves on is at most V*. *)
Lemma under_optimal_value (V : vector) : V goal = 0 ->
  (forall s a, (s < states)%nat -> (a < actions)%nat -> s <> goal -> V s <= cost s a + expected s a V) ->
  forall s, (s < states)%nat -> V s <= optimal_value s.
Proof.
  intros at_goal under s is_state. apply optimal_value_greatest; auto. intros policy is_proper.
  apply (comparison_principle is_proper); auto using policy_value_at_goal. intros s' inside off_goal.
  rewrite (policy_value_equation is_proper) by auto.
  specialize (under s' _ inside (proper_is_valid is_proper s' inside) off_goal). lra.
Qed.

(** So a policy that cannot be improved is optimal. *)
Lemma optimal_and_unimprovable : exists policy, optimal policy /\
  forall s a, (s < states)%nat -> (a < actions)%nat -> s <> goal -> optimal_value s <= optimal_q s a.
Proof.
  destruct unimprovable_policy as (policy & is_proper & unimprovable).
  assert (same : forall s, (s < states)%nat -> optimal_value s = policy_value policy s).
  { intros. apply Rle_antisym; auto using optimal_value_least, under_optimal_value, policy_value_at_goal. }
  exists policy. split; [split; auto |].
  - intros. rewrite same by auto. now apply policy_has_value.
  - intros. unfold optimal_q, expected. rewrite same, (dot_equal _ _ _ _ same) by auto. now apply unimprovable.
Qed.

(** Lemma 3.3: one stationary, deterministic, proper policy is optimal at every state. *)
Theorem optimal_policy_exists : exists policy, optimal policy.
Proof. destruct optimal_and_unimprovable as (policy & ? & _). now exists policy. Qed.

(** V* ≤ Q*. *)
Lemma optimal_value_under : forall s a, (s < states)%nat -> (a < actions)%nat -> optimal_value s <= optimal_q s a.
Proof.
  intros s a is_state is_action. destruct optimal_and_unimprovable as (_ & _ & under).
  destruct (Nat.eq_dec s goal) as [-> |]; auto. unfold optimal_q. rewrite optimal_value_at_goal.
  apply Rplus_le_le_0_compat; [now apply cost_range | auto using expected_nonnegative, optimal_value_nonnegative].
Qed.

(** An optimal policy takes an action at which Q* = V*. *)
Lemma optimal_action policy s : optimal policy -> (s < states)%nat -> s <> goal ->
  optimal_q s (policy s) = optimal_value s.
Proof.
  intros [is_proper converges] is_state off_goal.
  assert (same : forall s, (s < states)%nat -> optimal_value s = policy_value policy s).
  { intros s' inside. now apply (UL_sequence _ _ _ (converges s' inside)), policy_has_value. }
  unfold optimal_q, expected. now rewrite same, (dot_equal _ _ _ _ same), (policy_value_equation is_proper s).
Qed.

(** So some action has Q* = V*. *)
Lemma optimal_value_attained : forall s, (s < states)%nat -> s <> goal ->
  exists a, (a < actions)%nat /\ optimal_q s a = optimal_value s.
Proof.
  intros s is_state off_goal. destruct optimal_policy_exists as [policy is_optimal].
  exists (policy s). split; [now apply is_optimal | now apply optimal_action].
Qed.

(** * T* *)

(** To bound a number by T*, bound it by the steps of every optimal policy. *)
Lemma under_max_steps low :
  (forall policy steps, optimal policy -> (forall n s, (s < states)%nat -> policy_steps policy n s <= steps) ->
     low <= steps) -> low <= max_steps.
Proof.
  intros under. apply infimum_spec; [| exists low |]; try (intros steps (policy & ? & ?); now apply (under policy)).
  destruct optimal_policy_exists as [policy is_optimal].
  destruct (proper_steps_bounded (proj1 is_optimal)) as [steps ?]. now exists steps, policy.
Qed.

(** T* is at most any bound on the steps of an optimal policy. *)
Lemma max_steps_least policy steps : optimal policy ->
  (forall n s, (s < states)%nat -> policy_steps policy n s <= steps) -> max_steps <= steps.
Proof.
  intros is_optimal bounded. unfold max_steps. set (bounds := fun steps : R => _).
  assert (member : bounds steps) by now exists policy.
  apply (infimum_spec bounds); [now exists steps | | apply Rle_refl | exact member].
  exists 0. intros other (policy' & _ & covers). apply (covers O _ goal_is_state).
Qed.

(** T* ≥ 1, since an initial state is not the goal. *)
Lemma max_steps_at_least_one : 1 <= max_steps.
Proof.
  apply under_max_steps. intros policy steps _ bounded. specialize (bounded 1%nat _ (initial_is_state [])).
  rewrite policy_steps_next in bounded. cbn in bounded.
  destruct (Nat.eqb_spec (initial []) goal); [now destruct (initial_is_not_goal []) | lra].
Qed.

(** What no action improves on by more than [slack] is at most V* + slack·T*. *)
Lemma nearly_under_optimal_value (V : vector) slack : 0 <= slack -> V goal = 0 ->
  (forall s a, (s < states)%nat -> (a < actions)%nat -> s <> goal -> V s <= cost s a + expected s a V + slack) ->
  forall s, (s < states)%nat -> V s <= optimal_value s + slack * max_steps.
Proof.
  intros [positive | <-] at_goal under s is_state.
  - enough ((1 * V s + -1 * optimal_value s) / slack <= max_steps) as bound.
    { apply Rmult_le_compat_l with (r := slack) in bound; [field_simplify in bound |]; lra. }
    apply under_max_steps. intros policy steps is_optimal bounded. apply divide_at_most; auto.
    rewrite (Rmult_comm steps).
    apply (maximum_principle (proj1 is_optimal) (fun s => 1 * V s + -1 * optimal_value s)); auto; [lra | |].
    + rewrite optimal_value_at_goal. lra.
    + intros s' inside off_goal. rewrite expected_linear, <- (optimal_action policy s') by auto.
      specialize (under s' _ inside (proper_is_valid (proj1 is_optimal) s' inside) off_goal). unfold optimal_q. lra.
  - rewrite Rmult_0_l, Rplus_0_r. apply under_optimal_value; auto. intros. rewrite <- Rplus_0_r. auto.
Qed.

End Existence.
