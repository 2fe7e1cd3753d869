(** What holds along every run, whatever the noise: the Gram matrices, the triggers, and the volume. *)

From Levis Require Export Matrices Probability.

Section Run.
Context {Task : task} {Truth : truth} {Parameters : parameters} {Schedule : schedule} {Solver : solver}.
Context {Instance_ok : valid_instance} {Parameters_ok : valid_parameters}.
Context {Schedule_ok : valid_schedule} {Solver_ok : valid_solver}.

(** * Names for the learner's quantities after h, and in the step with action a that follows h *)

Definition fit (h : history) (l : nat) : regression := current (learner_after h) l.
Definition planned_fit (h : history) (l : nat) : regression := planned (learner_after h) l.
Definition value (h : history) : vector := values (q_values (learner_after h)).
Definition plan_count (h : history) : R := INR (plans (learner_after h)).

Definition step_features (h : history) (a l : nat) : vector := feature_of (target h l) (position h) a.
Definition step_weight (h : history) (a l : nat) : R :=
  weight (S (length h)) (home_radius h) (learner_after h) (step_features h a) l.
Definition step_uncertainty (h : history) (a l : nat) : R := uncertainty (fit h l) (step_features h a l).

(** u²/(w² + u²). *)
Definition leverage (h : history) (a l : nat) : R :=
  step_uncertainty h a l ^ 2 / (step_weight h a l + step_uncertainty h a l ^ 2).

Definition well_formed (r : regression) : Prop := definite dimension regularization (gram r).
Definition gram_determinant (r : regression) : R := determinant dimension (gram r).

(** * One step *)

Lemma notes_step h a s' :
  notes (learner_after ((a, s') :: h)) = remember (notes (learner_after h)) (learn h (learner_after h) a s').
Proof. simpl. unfold observe. now destruct (should_plan _ _ _). Qed.

Lemma fit_step h a s' l :
  fit ((a, s') :: h) l = update (fit h l) (step_features h a l) (target h l s') (step_weight h a l).
Proof. unfold fit. simpl. unfold observe. now destruct (should_plan _ _ _). Qed.

Lemma gram_step h a s' l :
  gram (fit ((a, s') :: h) l) = add_outer (gram (fit h l)) (step_features h a l) (step_weight h a l).
Proof. now rewrite fit_step. Qed.

(** Line 10, as a proposition. *)
Definition must_plan (h next : history) : Prop :=
  (exists l, (l < levels)%nat /\ information (planned_fit h l) + ln 2 <= information (fit next l))
  \/ (2 * plan_time (learner_after h) <= length next)%nat.

Lemma should_plan_spec h next :
  Bool.reflect (must_plan h next) (should_plan (length next) (learner_after h) (fit next)).
Proof.
  unfold should_plan, time_has_doubled, determinant_growth, must_plan, planned_fit.
  set (growth := fun l => information (fit next l) - _).
  destruct (at_most_spec (ln 2) (largest levels growth)) as [doubled | slow].
  - left. left. destruct (largest_attained levels growth some_level) as (l & is_level & attained).
    exists l. rewrite attained in doubled. unfold growth in doubled. split; [auto | lra].
  - destruct (Nat.leb_spec0 (2 * plan_time (learner_after h)) (length next)); [left; auto | right].
    intros [(l & is_level%(largest_over _ growth) & doubled) | ?]; [unfold growth at 1 in is_level; lra | lia].
Qed.

(** A step from h to [next] either makes a plan or keeps the one in force. *)
Inductive step_kind (h next : history) : Prop :=
  | replanned
      (trigger : must_plan h next)
      (new_fit : planned_fit next = fit next)
      (new_q : q_values (learner_after next) = devi next (ellipsoid_of (fit next O) (radius_after next)))
      (new_time : plan_time (learner_after next) = length next)
      (new_count : plan_count next = plan_count h + 1)
  | kept
      (no_trigger : ~ must_plan h next)
      (same_fit : planned_fit next = planned_fit h)
      (same_q : q_values (learner_after next) = q_values (learner_after h))
      (same_time : plan_time (learner_after next) = plan_time (learner_after h))
      (same_count : plan_count next = plan_count h).

Lemma step_cases h step : step_kind h (step :: h).
Proof.
  destruct step as [a s']. set (next := (a, s') :: h).
  assert (fitted : seen_after (learn h (learner_after h) a s') = fit next).
  { extensionality l. symmetry. apply fit_step. }
  assert (unfolded : learner_after next = observe h (learner_after h) a s') by reflexivity.
  unfold observe in unfolded. rewrite fitted in unfolded. change (S (length h)) with (length next) in unfolded.
  destruct (should_plan_spec h next); [apply replanned | apply kept].
  all: unfold planned_fit, radius_after, plan_count; rewrite ?unfolded; auto.
  apply S_INR.
Qed.

Lemma gamma_squared_positive : 0 < gamma_squared.
Proof. apply Rinv_0_lt_compat, sqrt_lt_R0. pose proof dimension_at_least_one. lra. Qed.

Lemma weight_floors h a l :
  / INR (S (length h)) <= step_weight h a l /\ gamma_squared * step_uncertainty h a l <= step_weight h a l.
Proof. split; (eapply Rle_trans; [| apply Rmax_r]); [apply Rmax_l | apply Rmax_r]. Qed.

Lemma weight_positive h a l : 0 < step_weight h a l.
Proof.
  eapply Rlt_le_trans; [| apply (proj1 (weight_floors h a l))]. apply Rinv_0_lt_compat, lt_0_INR. lia.
Qed.

(** * The Gram matrices *)

Lemma fit_well_formed h l : well_formed (fit h l).
Proof.
  induction h as [| [a s'] h IH]; [apply definite_scalar, regularization_positive |].
  unfold well_formed. rewrite gram_step. apply definite_add_outer; auto using weight_positive.
Qed.

Lemma planned_well_formed h l : well_formed (planned_fit h l).
Proof.
  induction h as [| step h IH]; [apply (fit_well_formed [] l) |].
  destruct (step_cases h step); [rewrite new_fit; apply fit_well_formed | now rewrite same_fit].
Qed.

(** Σ̂ ⪯ Σ. *)
Lemma planned_gram_is_smaller h l x : form dimension (gram (planned_fit h l)) x x <= form dimension (gram (fit h l)) x x.
Proof.
  induction h as [| [a s'] h IH]; [apply Rle_refl |].
  destruct (step_cases h (a, s')); [rewrite new_fit; lra | rewrite same_fit].
  rewrite gram_step, form_add_outer, (dot_commutes _ x).
  pose proof (divide_nonnegative _ _ (Rle_0_sqr (dot dimension (step_features h a l) x)) (weight_positive h a l)).
  unfold Rsqr in *. lra.
Qed.

Lemma uncertainty_nonnegative r x : 0 <= uncertainty r x.
Proof. apply sqrt_pos. Qed.

Lemma uncertainty_squared {r} x : well_formed r -> uncertainty r x ^ 2 = inverse_form dimension (gram r) x x.
Proof. intros formed. apply pow2_sqrt, (inverse_form_nonnegative formed). Qed.

Lemma information_as_difference {r} : well_formed r ->
  information r = ln (gram_determinant r) - INR dimension * ln regularization.
Proof.
  intros formed. pose proof regularization_positive. unfold information.
  rewrite ln_quotient, ln_pow; auto using pow_lt. apply (determinant_positive formed).
Qed.

(** The determinant trigger keeps det Σ ≤ 2 det Σ̂ between steps. *)
Lemma determinant_not_doubled h l : (l < levels)%nat ->
  gram_determinant (fit h l) <= 2 * gram_determinant (planned_fit h l).
Proof.
  intros is_level. assert (positive : 0 < gram_determinant (planned_fit h l))
    by apply (determinant_positive (planned_well_formed h l)).
  destruct h as [| step h]; [change (fit [] l) with (planned_fit [] l); lra |].
  destruct (step_cases h step); [rewrite new_fit in *; lra | rewrite same_fit in *].
  apply Rnot_lt_le. intro doubled. apply no_trigger. left. exists l. split; auto.
  rewrite !information_as_difference by auto using planned_well_formed, fit_well_formed.
  apply ln_increasing in doubled; [rewrite ln_mult in doubled |]; lra.
Qed.

(** Lemma H.6: u ≤ û ≤ √2·u. *)
Lemma uncertainty_ratio h l x : (l < levels)%nat ->
  uncertainty (fit h l) x <= uncertainty (planned_fit h l) x <= sqrt 2 * uncertainty (fit h l) x.
Proof.
  intros is_level. set (squared := fun r => inverse_form dimension (gram r) x x).
  assert (squared (fit h l) <= squared (planned_fit h l) /\
          gram_determinant (planned_fit h l) * squared (planned_fit h l)
              <= gram_determinant (fit h l) * squared (fit h l))
    as [shrinks ratio].
  { induction h as [| [a s'] h IH]; [split; apply Rle_refl |].
    destruct (step_cases h (a, s')); [rewrite new_fit; lra | rewrite same_fit].
    unfold squared, gram_determinant in *. rewrite gram_step.
    pose proof (inverse_form_shrinks (fit_well_formed h l) (step_features h a l) (weight_positive h a l) x).
    pose proof (adjugate_form_grows (fit_well_formed h l) (step_features h a l) (weight_positive h a l)
        x). lra. }
  assert (0 <= squared (fit h l)) by apply (inverse_form_nonnegative (fit_well_formed h l)).
  assert (0 < gram_determinant (planned_fit h l)) by apply (determinant_positive (planned_well_formed h l)).
  pose proof (determinant_not_doubled h l is_level).
  unfold uncertainty. rewrite <- sqrt_mult_alt by lra. split; apply sqrt_le_1_alt; auto.
  change (squared (planned_fit h l) <= 2 * squared (fit h l)). nra.
Qed.

(** Between plans, û² ≤ 2u²: `frozen-uncertainty`. *)
Theorem frozen_uncertainty h l x : (l < levels)%nat ->
  uncertainty (planned_fit h l) x ^ 2 <= 2 * uncertainty (fit h l) x ^ 2.
Proof.
  intros is_level. rewrite <- (pow2_sqrt 2), <- Rpow_mult_distr by lra.
  apply pow_incr. split; [apply uncertainty_nonnegative | now apply uncertainty_ratio].
Qed.

(** * The plans *)

(** The time trigger: the first step plans, and a plan made at t_j is gone by 2t_j. *)
Lemma plan_time_range h : h <> [] ->
  (plan_time (learner_after h) <= length h < 2 * plan_time (learner_after h))%nat.
Proof.
  induction h as [| step h IH]; [tauto |]. intros _.
  destruct (step_cases h step); [rewrite new_time; simpl; lia | rewrite same_time].
  assert (~ (2 * plan_time (learner_after h) <= S (length h))%nat) by (intro; apply no_trigger; now right).
  destruct h as [| earlier h]; [simpl in *; lia |]. assert (nonempty : earlier :: h <> []) by discriminate.
  specialize (IH nonempty). cbn [length] in *. lia.
Qed.

Lemma first_step_plans step : plan_count [step] = 1.
Proof.
  destruct (step_cases [] step); [rewrite new_count; unfold plan_count; simpl; lra |].
  destruct no_trigger. right. simpl. lia.
Qed.

Lemma devi_at_goal h e a : devi h e goal a = 0.
Proof.
  assert (free : forall number V, backup h e number V goal a = 0).
  { intros. unfold backup, table, tabulate. now rewrite Nat.eqb_refl. }
  unfold devi. destruct (is_empty e); auto. generalize 1%nat, (fun _ : nat => 0).
  induction (sweep_limit (length h)); intros; simpl; [| destruct (_ <=? _)]; auto.
Qed.

Lemma value_at_goal h : value h goal = 0.
Proof.
  unfold value. induction h as [| step h IH];
    [apply values_constant; intro; simpl; now rewrite Nat.eqb_refl |].
  destruct (step_cases h step); [rewrite new_q | now rewrite same_q].
  apply values_constant, devi_at_goal.
Qed.

Lemma radius_rises h step : radius_after h <= radius_after (step :: h).
Proof. pose proof (radius_never_decreases h step). lra. Qed.

(** * Targets and features *)

Lemma target_range h l s : 0 <= target h l s <= 1.
Proof. induction l; [apply clip_range | now apply power_range]. Qed.

Lemma target_first h s : target h O s = clip (value h s / value_bound).
Proof. reflexivity. Qed.

Lemma target_next h l s : target h (S l) s = target h l s ^ 2.
Proof. reflexivity. Qed.

Lemma target_at_goal h l : target h l goal = 0.
Proof.
  induction l; [rewrite target_first, value_at_goal; split_extremes; lra | rewrite target_next, IHl; ring].
Qed.

Lemma features_are_bounded h a l : possible h -> (a < actions)%nat ->
  dot dimension (step_features h a l) (step_features h a l) <= Rmax 1 feature_bound ^ 2.
Proof.
  intros reached is_action.
  pose proof (feature_bound_covers _ a (position_is_state reached) is_action) as covers.
  set (envelope := fun i : nat => sum states _) in covers.
  apply Rle_trans with (dot dimension envelope envelope).
  - apply sum_monotone. intros i _.
    enough (Rabs (step_features h a l i) <= envelope i) by (split_extremes; nra).
    eapply Rle_trans; [apply sum_absolute |]. apply sum_monotone. intros s' _. rewrite Rabs_mult.
    destruct (Nat.eqb_spec s' goal) as [-> | _]; [rewrite target_at_goal, Rabs_R0; lra |].
    pose proof (target_range h l s'). pose proof (Rabs_pos (feature (position h) a s' i)).
    rewrite (Rabs_pos_eq (target h l s')); nra.
  - destruct (root_facts _ (dot_square_nonnegative dimension envelope)). pose proof (Rmax_r 1 feature_bound).
    unfold norm in covers. nra.
Qed.

(** * The volume *)

Lemma information_start l : information (fit [] l) = 0.
Proof.
  rewrite (information_as_difference (fit_well_formed [] l)). unfold gram_determinant.
  rewrite (determinant_diagonal _ regularization), ln_pow by auto using regularization_positive. ring.
Qed.

Lemma leverage_range h a l : 0 <= leverage h a l <= 1.
Proof.
  pose proof (weight_positive h a l). pose proof (pow2_ge_0 (step_uncertainty h a l)).
  split; [apply divide_nonnegative | apply divide_at_most]; lra.
Qed.

(** Each step adds at least its leverage to the information. *)
Lemma information_step h a s' l :
  information (fit h l) + leverage h a l <= information (fit ((a, s') :: h) l).
Proof.
  pose proof (fit_well_formed h l) as formed. pose proof (weight_positive h a l) as heavy.
  rewrite !information_as_difference by apply fit_well_formed. unfold gram_determinant, leverage.
  rewrite gram_step, (determinant_add_outer _ _ formed heavy), <- (uncertainty_squared _ formed).
  fold (step_uncertainty h a l). pose proof (pow2_ge_0 (step_uncertainty h a l)) as square.
  set (q := step_uncertainty h a l ^ 2) in *. set (w := step_weight h a l) in *.
  pose proof (divide_nonnegative q w square heavy) as ratio. pose proof (ln_one_plus _ ratio).
  rewrite ln_mult by (apply (determinant_positive formed) || lra).
  replace (q / (w + q)) with (q / w / (1 + q / w)) by (field; lra). lra.
Qed.

Lemma information_rises h a s' l : information (fit h l) <= information (fit ((a, s') :: h) l).
Proof. pose proof (information_step h a s' l). pose proof (leverage_range h a l). lra. Qed.

Lemma information_nonnegative h l : 0 <= information (fit h l).
Proof.
  induction h as [| [a s'] h IH]; [rewrite information_start; lra |].
  apply (Rle_trans _ _ _ IH), information_rises.
Qed.

Lemma trace_bound h l : possible h ->
  trace dimension (gram (fit h l))
      <= INR dimension * regularization + INR (length h) ^ 2 * Rmax 1 feature_bound ^ 2.
Proof.
  induction h as [| [a s'] h IH].
  - intros _. unfold trace. rewrite (sum_equal _ _ (fun _ => regularization)), sum_constant; [simpl; lra |].
    intros. simpl. now rewrite Nat.eqb_refl.
  - intros (reached & is_action & _). specialize (IH reached). rewrite gram_step, trace_add_outer.
    cbn [length].
    pose proof (features_are_bounded h a l reached is_action). destruct (weight_floors h a l) as [floor _].
    pose proof (pow2_ge_0 (Rmax 1 feature_bound)). pose proof (pos_INR (length h)). rewrite S_INR in *.
    set (M := Rmax 1 feature_bound ^ 2) in *. set (t := INR (length h)) in *.
    enough (dot dimension (step_features h a l) (step_features h a l) / step_weight h a l <= (t + 1) * M)
      by nra.
    apply divide_at_most; [apply weight_positive |].
    apply Rmult_le_compat_l with (r := t + 1) in floor; [rewrite Rinv_r in floor |]; nra.
Qed.

Lemma iota_argument t : 0 <= INR t ^ 2 * Rmax 1 feature_bound ^ 2 / (INR dimension * regularization).
Proof.
  pose proof dimension_at_least_one. pose proof regularization_positive.
  apply divide_nonnegative; [apply Rmult_le_pos; apply pow2_ge_0 | nra].
Qed.

Lemma iota_nonnegative t : 0 <= iota t.
Proof. apply ln_nonnegative. pose proof (iota_argument t). lra. Qed.

Lemma volume_nonnegative t : 0 <= INR dimension * iota t.
Proof. apply Rmult_le_pos; auto using pos_INR, iota_nonnegative. Qed.

Lemma iota_monotone t t' : (t <= t')%nat -> iota t <= iota t'.
Proof.
  intros earlier%le_INR. pose proof (iota_argument t). apply ln_monotone; [lra |].
  pose proof dimension_at_least_one. pose proof regularization_positive. pose proof (pos_INR t).
  apply Rplus_le_compat_l, Rmult_le_compat_r; [apply Rlt_le, Rinv_0_lt_compat; nra |].
  apply Rmult_le_compat_r; [apply pow2_ge_0 | nra].
Qed.

(** log (det Σ_l / λ^d) ≤ dι. *)
Theorem information_bound h l : possible h -> information (fit h l) <= INR dimension * iota (length h).
Proof.
  intros reached. pose proof dimension_at_least_one. pose proof regularization_positive.
  pose proof (iota_argument (length h)) as growth. unfold iota. set (z := _ / _) in *.
  assert (positive : 0 < regularization * (1 + z)) by nra.
  pose proof (log_determinant_under_trace _ positive (fit_well_formed h l)) as bound.
  rewrite ln_mult in bound by lra. rewrite (information_as_difference (fit_well_formed h l)).
  unfold gram_determinant.
  enough (trace dimension (gram (fit h l)) / (regularization * (1 + z)) <= INR dimension) by lra.
  apply divide_at_most; auto. apply (Rle_trans _ _ _ (trace_bound h l reached)). right. unfold z. field. lra.
Qed.

End Run.
