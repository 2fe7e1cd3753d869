(** The value of one policy. Everything follows from comparing it with a function V that pays for each step. *)

From Levis Require Export Values.

Section Definitions.
Context {Task : task} {Truth : truth}.

Definition valid_policy (policy : nat -> nat) : Prop := forall s, (s < states)%nat -> (policy s < actions)%nat.

(** The expected number of steps among the first n. *)
Definition policy_steps : (nat -> nat) -> nat -> nat -> R := policy_cost (fun _ _ => 1).

(** V^π, the least bound on what the policy pays. *)
Definition policy_value (policy : nat -> nat) (s : nat) : R :=
  infimum (fun bound => forall n, policy_cost cost policy n s <= bound).

(** Off the goal, each step of the policy lowers V by at least its price, on average. *)
Definition pays_for (V : vector) (price : nat -> nat -> R) (policy : nat -> nat) : Prop :=
  forall s, (s < states)%nat -> s <> goal -> price s (policy s) + expected s (policy s) V <= V s.
End Definitions.

(** * Limits *)

(** A constant sequence converges. *)
Lemma limit_of_constant c : Un_cv (fun _ => c) c.
Proof. intros gap positive. exists O. intros. now rewrite R_dist_eq. Qed.

(** Limits pass through a finite weighted sum. *)
Lemma limit_of_dot n p (f : nat -> vector) (limit : vector) :
  (forall i, (i < n)%nat -> Un_cv (fun k => f k i) (limit i)) -> Un_cv (fun k => dot n p (f k)) (dot n p limit).
Proof.
  unfold dot. induction n; intros converges; simpl; [apply limit_of_constant |].
  apply CV_plus; [| apply CV_mult]; auto using limit_of_constant.
Qed.

(** Finitely many sequences that tend to 0 are small from some common time on. *)
Lemma eventually_all_small n (f : nat -> vector) gap : 0 < gap ->
  (forall i, (i < n)%nat -> Un_cv (fun k => f k i) 0) ->
  exists first, forall k i, (first <= k)%nat -> (i < n)%nat -> f k i < gap.
Proof.
  intros positive. induction n; intros converges; [exists O; lia |].
  destruct IHn as (first & others); auto. destruct (converges n (le_n _) gap positive) as (later & last).
  exists (Nat.max first later). intros k i late inside.
  destruct (Nat.eq_dec i n) as [-> |]; [| apply others; lia].
  specialize (last k ltac:(lia)). unfold R_dist in last. split_extremes; lra.
Qed.

Section Evaluation.
Context {Task : task} {Truth : truth} {Instance_ok : valid_instance}.

(** * One step *)

(** P is monotone. *)
Lemma expected_monotone s a V W : (s < states)%nat -> (a < actions)%nat ->
  (forall s', (s' < states)%nat -> V s' <= W s') -> expected s a V <= expected s a W.
Proof. intros. apply mean_monotone; auto using true_row. Qed.

(** P is linear. *)
Lemma expected_linear s a x V y W :
  expected s a (fun s' => x * V s' + y * W s') = x * expected s a V + y * expected s a W.
Proof. now apply dot_linear. Qed.

(** P keeps the sign. *)
Lemma expected_nonnegative s a V : (s < states)%nat -> (a < actions)%nat ->
  (forall s', (s' < states)%nat -> 0 <= V s') -> 0 <= expected s a V.
Proof. intros. rewrite <- (dot_zero states (transition true_theta s a)). now apply expected_monotone. Qed.

(** A proper policy names an action at each state. *)
Lemma proper_is_valid {policy} : proper policy -> valid_policy policy.
Proof. intros is_proper s is_state. now apply is_proper. Qed.

(** * Finitely many steps *)

Section Valid.
Context {policy : nat -> nat} (valid : valid_policy policy).

(** With nonnegative prices, a longer run costs more. *)
Lemma policy_cost_grows price s : (forall s a, (s < states)%nat -> (a < actions)%nat -> 0 <= price s a) ->
  (s < states)%nat -> Un_growing (fun n => policy_cost price policy n s).
Proof.
  intros nonnegative is_state n. revert s is_state.
  induction n; intros s is_state; cbn [policy_cost]; destruct (s =? goal)%nat; try lra.
  - apply Rplus_le_le_0_compat; auto using expected_nonnegative, Rle_refl.
  - apply Rplus_le_compat_l, expected_monotone; auto.
Qed.

(** Step n + 1 is taken if the goal has not been reached. *)
Lemma policy_steps_next n : forall s, policy_steps policy (S n) s = policy_steps policy n s + unfinished policy n s.
Proof.
  unfold policy_steps. induction n as [| n IH]; intro s.
  - simpl. unfold expected. rewrite dot_zero. destruct (s =? goal)%nat; ring.
  - change (policy_cost ?price policy (S (S n)) s)
      with (if (s =? goal)%nat then 0 else 1 + expected s (policy s) (policy_cost price policy (S n))).
    unfold expected. rewrite (dot_linear _ _ _ 1 (policy_steps policy n) 1 (unfinished policy n)).
    + simpl. unfold expected, policy_steps. destruct (s =? goal)%nat; ring.
    + intros. rewrite IH. unfold policy_steps. ring.
Qed.

(** The policy pays no more than V can fall. *)
Lemma policy_cost_bounded V price : pays_for V price policy ->
  forall n s, (s < states)%nat -> policy_cost price policy n s <= V s - least states V.
Proof.
  intros pays. induction n as [| n IH]; intros s is_state; pose proof (least_under _ V s is_state); simpl; [lra |].
  destruct (Nat.eqb_spec s goal) as [| off_goal]; [lra |]. specialize (pays s is_state off_goal).
  pose proof (mean_shifted _ _ (true_row is_state (valid s is_state)) _ V (- least states V) IH).
  unfold expected in *. lra.
Qed.

(** So what it pays converges. *)
Lemma policy_cost_converges V price s : (forall s a, (s < states)%nat -> (a < actions)%nat -> 0 <= price s a) ->
  pays_for V price policy -> (s < states)%nat -> exists v, Un_cv (fun n => policy_cost price policy n s) v.
Proof.
  intros nonnegative pays is_state.
  destruct (growing_cv _ (policy_cost_grows price s nonnegative is_state)) as [v converges]; [| now exists v].
  exists (V s - least states V). intros x [n ->]. now apply policy_cost_bounded.
Qed.

(** * Proper policies *)

(** Runs that take finitely many steps on average finish. *)
Lemma finishes_if_bounded s steps : (s < states)%nat -> (forall n, policy_steps policy n s <= steps) ->
  Un_cv (fun n => unfinished policy n s) 0.
Proof.
  intros is_state bounded.
  destruct (growing_cv _ (policy_cost_grows _ s (fun _ _ _ _ => Rle_0_1) is_state)) as [limit converges].
  { exists steps. intros x [n ->]. apply bounded. }
  apply (Un_cv_ext (fun n => policy_steps policy (n + 1) s - policy_steps policy n s)).
  - intro n. rewrite Nat.add_1_r, policy_steps_next. ring.
  - replace 0 with (limit - limit) by ring. apply CV_minus; [apply (CV_shift' _ 1 _ converges) | auto].
Qed.

(** Foster's criterion: a policy is proper if some V pays for 1 a step. *)
Lemma proper_if_paid V : pays_for V (fun _ _ => 1) policy -> proper policy.
Proof.
  intros pays s is_state. split; auto. apply (finishes_if_bounded s (V s - least states V) is_state).
  intro n. now apply policy_cost_bounded.
Qed.
End Valid.

Context {policy : nat -> nat} (is_proper : proper policy).
Let valid := proper_is_valid is_proper.

(** Conversely, take an n by which half of all runs have finished, and twice the steps among the first n. *)
Lemma proper_is_paid : exists V, pays_for V (fun _ _ => 1) policy.
Proof.
  destruct (eventually_all_small states (unfinished policy) (1 / 2)) as (n & half); [lra | apply is_proper |].
  exists (fun s => 2 * policy_steps policy n s). intros s is_state off_goal%Nat.eqb_neq.
  specialize (half n s (le_n _) is_state). pose proof (policy_steps_next (policy := policy) n s) as next.
  unfold policy_steps, expected in *. simpl in next. rewrite off_goal in next. rewrite dot_scale.
  unfold expected in next. lra.
Qed.

(** A proper policy takes finitely many steps on average. *)
Lemma proper_steps_bounded : exists steps, forall n s, (s < states)%nat -> policy_steps policy n s <= steps.
Proof.
  destruct proper_is_paid as [V pays]. exists (largest states V - least states V). intros n s is_state.
  pose proof (policy_cost_bounded valid V _ pays n s is_state). pose proof (largest_over _ V s is_state).
  unfold policy_steps. lra.
Qed.

(** The maximum principle: what is 0 at the goal, and falls by at most [slack] a step, is at most [slack] for
    each step that is left. *)
Lemma maximum_principle (D : vector) slack steps : 0 <= slack -> D goal = 0 ->
  (forall s, (s < states)%nat -> s <> goal -> D s <= slack + expected s (policy s) D) ->
  (forall n s, (s < states)%nat -> policy_steps policy n s <= steps) ->
  forall s, (s < states)%nat -> D s <= slack * steps.
Proof.
  intros nonnegative at_goal falls bounded. set (top := largest states D).
  assert (unrolled : forall n s, (s < states)%nat ->
                       D s <= slack * policy_steps policy n s + top * unfinished policy n s).
  { unfold policy_steps.
    induction n as [| n IH]; intros s is_state; simpl; destruct (Nat.eqb_spec s goal) as [-> | off_goal]; try lra.
    - pose proof (largest_over _ D s is_state). unfold top. lra.
    - apply (expected_monotone s (policy s)) in IH; auto. rewrite expected_linear in IH.
      specialize (falls s is_state off_goal). lra. }
  intros s is_state. replace (slack * steps) with (slack * steps + top * 0) by ring.
  apply (Rle_cv_lim (Un := fun _ => D s) (Vn := fun n => slack * steps + top * unfinished policy n s)).
  - intro n. specialize (unrolled n s is_state). specialize (bounded n s is_state). nra.
  - apply limit_of_constant.
  - apply CV_plus, CV_mult; try apply limit_of_constant. now apply is_proper.
Qed.

(** * The value of a proper policy *)

(** What a proper policy pays converges to [policy_value]. *)
Lemma policy_has_value s : (s < states)%nat -> has_value policy s (policy_value policy s).
Proof.
  intros is_state. destruct proper_is_paid as [V pays].
  assert (nonnegative : forall s a, (s < states)%nat -> (a < actions)%nat -> 0 <= cost s a) by apply cost_range.
  destruct (policy_cost_converges valid (fun s => max_cost * V s) cost s) as [v converges]; auto.
  { intros s' is_state' off_goal. specialize (pays s' is_state' off_goal).
    pose proof (cost_range s' _ is_state' (valid s' is_state')). unfold expected in *. rewrite dot_scale. nra. }
  pose proof (growing_ineq _ _ (policy_cost_grows valid cost s nonnegative is_state) converges) as is_bound.
  assert (is_least : forall bound, (forall n, policy_cost cost policy n s <= bound) -> v <= bound).
  { intros bound above. exact (Rle_cv_lim above converges (limit_of_constant bound)). }
  pose proof (infimum_spec _ (ex_intro _ v is_bound) (ex_intro _ v is_least)) as greatest.
  replace (policy_value policy s) with v; auto.
  apply Rle_antisym; [now apply greatest | now apply (greatest (policy_value policy s)); [apply Rle_refl |]].
Qed.

(** V^π ≥ 0. *)
Lemma policy_value_nonnegative s : (s < states)%nat -> 0 <= policy_value policy s.
Proof.
  intros is_state. refine (growing_ineq _ _ _ (policy_has_value s is_state) O).
  apply (policy_cost_grows valid); auto. apply cost_range.
Qed.

(** V^π(g) = 0. *)
Lemma policy_value_at_goal : policy_value policy goal = 0.
Proof.
  apply (UL_sequence _ _ _ (policy_has_value goal goal_is_state)), (Un_cv_ext (fun _ => 0)), limit_of_constant.
  intros [| n]; simpl; now rewrite ?Nat.eqb_refl.
Qed.

(** V^π = c + P V^π. *)
Lemma policy_value_equation s : (s < states)%nat -> s <> goal ->
  policy_value policy s = cost s (policy s) + expected s (policy s) (policy_value policy).
Proof.
  intros is_state off_goal%Nat.eqb_neq. apply (UL_sequence _ _ _ (CV_shift' _ 1 _ (policy_has_value s is_state))).
  apply (Un_cv_ext (fun n => cost s (policy s) + expected s (policy s) (policy_cost cost policy n))).
  - intro n. rewrite Nat.add_1_r. simpl. now rewrite off_goal.
  - apply CV_plus; [apply limit_of_constant | apply limit_of_dot, policy_has_value].
Qed.

(** Comparison: V ≤ W if both are 0 at the goal, and each step lowers W by at least as much as V. *)
Lemma comparison_principle (V W : vector) : V goal = 0 -> W goal = 0 ->
  (forall s, (s < states)%nat -> s <> goal -> V s - expected s (policy s) V <= W s - expected s (policy s) W) ->
  forall s, (s < states)%nat -> V s <= W s.
Proof.
  intros ? ? falls s is_state. destruct proper_steps_bounded as [steps bounded].
  enough (1 * V s + -1 * W s <= 0 * steps) by lra.
  apply (maximum_principle (fun s => 1 * V s + -1 * W s)); auto; try lra.
  intros s' is_state' off_goal. rewrite expected_linear. specialize (falls s' is_state' off_goal). lra.
Qed.

(** V^π is the least V that pays for the costs. *)
Lemma policy_value_least V : V goal = 0 -> pays_for V cost policy ->
  forall s, (s < states)%nat -> policy_value policy s <= V s.
Proof.
  intros at_goal pays. apply comparison_principle; auto using policy_value_at_goal. intros s is_state off_goal.
  rewrite policy_value_equation by auto. specialize (pays s is_state off_goal). lra.
Qed.

End Evaluation.
