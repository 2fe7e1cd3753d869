(** HOME: while θ* is in every ellipsoid, the weights cover the true variances (Lemmas 6.1 and E.1). *)

From Levis Require Export Run.

Section Home.
Context {Task : task} {Truth : truth} {Parameters : parameters} {Schedule : schedule} {Solver : solver}.
Context {Instance_ok : valid_instance} {Parameters_ok : valid_parameters}.
Context {Schedule_ok : valid_schedule} {Solver_ok : valid_solver}.

(** Cauchy–Schwarz: a regression's error at x is at most its uncertainty times its distance. *)
Lemma prediction_error {r} x theta : well_formed r ->
  Rabs (dot dimension x theta - dot dimension x (estimate r)) <= uncertainty r x * distance r theta.
Proof.
  intros formed. eapply Rle_trans; [| apply (dual_norms formed)]. right. f_equal.
  rewrite (dot_linear _ x (fun i => theta i - estimate r i) 1 theta (-1) (estimate r)); intros; ring.
Qed.

Lemma distance_nonnegative r theta : 0 <= distance r theta.
Proof. apply sqrt_pos. Qed.

Lemma radius_nonnegative h : contained h -> 0 <= radius_after h.
Proof. intros inside. eapply Rle_trans; [apply distance_nonnegative | apply (inside O), some_level]. Qed.

(** σ²_l and E_l, in the step with action a that follows h. *)
Definition step_upper_variance h a l :=
  upper_variance (home_radius h) (learner_after h) (step_features h a) l.
Definition step_error h a l := variance_error (home_radius h) (learner_after h) (step_features h a) l.

Context {h : history} {a : nat} (reached : possible h) (is_action : (a < actions)%nat).

Lemma true_mean_is_linear l : true_mean h a l = dot dimension (step_features h a l) true_theta.
Proof. symmetry. apply dot_feature_of. Qed.

Lemma true_mean_range l : 0 <= true_mean h a l <= 1.
Proof. apply mean_between; auto using successors, target_range. Qed.

Lemma noise_is_centred l : expected (position h) a (fun s' => target h l s' - true_mean h a l) = 0.
Proof.
  unfold expected.
  rewrite (mean_affine _ _ (successors reached is_action) _ (- true_mean h a l) 1 (target h l) 0
      (target h l));
    intros; unfold true_mean, expected; ring.
Qed.

(** The next level's mean is this level's second moment. *)
Lemma variance_by_moments l : true_variance h a l = true_mean h a (S l) - true_mean h a l ^ 2.
Proof.
  unfold true_variance, expected.
  rewrite (mean_affine _ _ (successors reached is_action) _
             (true_mean h a l ^ 2) (- 2 * true_mean h a l) (target h l) 1 (target h (S l))).
  - unfold true_mean, expected. ring.
  - intros. rewrite target_next. ring.
Qed.

Lemma true_variance_range l : 0 <= true_variance h a l <= 1.
Proof.
  apply mean_between; auto using successors. intros s' _.
  pose proof (target_range h l s'). pose proof (true_mean_range l). split; [apply pow2_ge_0 | nra].
Qed.

Hypothesis inside : contained h.

Lemma estimated_mean_error l : (l < levels)%nat ->
  Rabs (estimated_mean (learner_after h) (step_features h a) l - true_mean h a l)
  <= home_radius h * uncertainty (planned_fit h l) (step_features h a l).
Proof.
  intros is_level. pose proof (true_mean_range l) as range. set (x := step_features h a l).
  apply Rle_trans with (Rabs (true_mean h a l - dot dimension x (estimate (fit h l)))).
  { unfold estimated_mean, fit, x. clear - range. split_extremes; lra. }
  rewrite true_mean_is_linear. apply (Rle_trans _ _ _ (prediction_error x _ (fit_well_formed h l))).
  rewrite Rmult_comm. apply Rmult_le_compat; auto using distance_nonnegative, uncertainty_nonnegative.
  - apply (Rle_trans _ _ _ (inside l is_level)), (radius_never_decreases h (O, O)).
  - now apply uncertainty_ratio.
Qed.

(** Lemma 6.1, [variance-error-bound]. *)
Theorem variance_error_bound l : (S l < levels)%nat ->
  Rabs (estimated_variance (learner_after h) (step_features h a) l - true_variance h a l) <= step_error h a l.
Proof.
  intros is_level. rewrite variance_by_moments. unfold step_error, estimated_variance, variance_error.
  pose proof (estimated_mean_error l ltac:(lia)) as first.
  pose proof (estimated_mean_error (S l) is_level) as second.
  unfold planned_fit in *.
  set (m := estimated_mean _ _ l) in *. set (m' := estimated_mean _ _ (S l)) in *.
  assert (range : 0 <= m <= 1) by apply clip_range. assert (range' : 0 <= m' <= 1) by apply clip_range.
  pose proof (true_mean_range l) as true_range. pose proof (true_mean_range (S l)) as true_range'.
  replace (_ - _) with (- (m ^ 2 - true_mean h a l ^ 2) + (m' - true_mean h a (S l))) by ring.
  eapply Rle_trans; [apply Rabs_triang |]. apply Rplus_le_compat; apply Rmin_glb; auto.
  - apply Rabs_le. nra.
  - clearbody m. clear - first range true_range. split_extremes; nra.
  - apply Rabs_le. lra.
Qed.

(** The step of Lemma D.6: v ≤ σ² ≤ v + 2E. *)
Lemma upper_variance_between l : (S l < levels)%nat ->
  true_variance h a l <= step_upper_variance h a l <= true_variance h a l + 2 * step_error h a l.
Proof.
  intros is_level. pose proof (variance_error_bound l is_level) as error.
  unfold step_upper_variance, upper_variance. destruct (Nat.ltb_spec (S l) levels); [| lia].
  fold (step_error h a l). clear - error. split_extremes; lra.
Qed.

Lemma upper_variance_at_top l : (levels <= S l)%nat -> step_upper_variance h a l = 1.
Proof.
  intros. unfold step_upper_variance, upper_variance. destruct (Nat.ltb_spec (S l) levels); [lia | auto].
Qed.

Lemma upper_variance_covers l : true_variance h a l <= step_upper_variance h a l.
Proof.
  destruct (Nat.lt_ge_cases (S l) levels); [now apply upper_variance_between |].
  rewrite upper_variance_at_top by auto. apply true_variance_range.
Qed.

(** (E.4) and (E.6), [noise-variance]. *)
Theorem weight_covers_variance l : true_variance h a l <= step_weight h a l.
Proof. apply (Rle_trans _ _ _ (upper_variance_covers l)), Rmax_l. Qed.

End Home.
