(** Lemma D.5 and (D.5): the widths along a run add up to little. Nothing here needs G. *)

From Levis Require Export Totals.

(** The step of Lemma H.2, for an uncertainty u and HOME's squared weight w. *)
Lemma potential_step beta gamma u variance floor : 0 <= beta -> 0 <= gamma -> 0 <= u -> 0 < floor ->
  let w := Rmax variance (Rmax floor (gamma * u)) in
  let leverage := u ^ 2 / (w + u ^ 2) in
  Rmin 1 (beta * u) <= 2 * leverage * (1 + beta * gamma) + beta * sqrt (2 * leverage * (Rmax variance 0 + floor)).
Proof.
  intros ? ? ? ? w leverage. set (spread := Rmax variance 0 + floor).
  assert (0 < w /\ (w <= spread \/ w = gamma * u)) as [? largest] by (unfold w, spread; split_extremes; lra).
  assert (0 <= leverage) by (apply divide_nonnegative; nra).
  assert (product : leverage * (w + u ^ 2) = u ^ 2) by (unfold leverage; field; nra). clearbody leverage w spread.
  pose proof (Rmin_l 1 (beta * u)). pose proof (Rmin_r 1 (beta * u)).
  assert (0 <= beta * sqrt (2 * leverage * spread)) by auto using Rmult_le_pos, sqrt_pos.
  assert (0 <= leverage * (beta * gamma)) by auto using Rmult_le_pos.
  destruct (Rle_lt_dec w (u ^ 2)); [assert (1 <= 2 * leverage) by nra; lra |].
  assert (small : u ^ 2 <= 2 * leverage * w) by nra. destruct largest as [| ->].
  - assert (u <= sqrt (2 * leverage * spread)) by (apply root_at_least; nra). nra.
  - assert (0 < u) by nra. assert (u <= 2 * leverage * gamma) by nra. nra.
Qed.

Lemma scaled_minimum c x y : 1 <= c -> x <= c * y -> Rmin 1 x <= c * Rmin 1 y.
Proof. intros. split_extremes; lra. Qed.

Lemma harmonic_step t : 0 < t -> ln t + / (t + 1) <= ln (t + 1).
Proof.
  intros. pose proof (ln_tangent t (t + 1)). replace (/ (t + 1)) with (1 - t / (t + 1)) by (field; lra). lra.
Qed.

Section Widths.
Context {Task : task} {Truth : truth} {Parameters : parameters} {Schedule : schedule} {Solver : solver}.
Context {Instance_ok : valid_instance} {Parameters_ok : valid_parameters}.
Context {Schedule_ok : valid_schedule}.

Variable beta : R.
Hypothesis beta_nonnegative : 0 <= beta.

(** Lemma H.2, for any bound on log (det Σ_l / λ^d). *)
Lemma widths_by_volume l h : h <> [] -> forall volume, information (fit h l) <= volume ->
  widths beta l h
  <= 2 * volume * (1 + beta * gamma_squared)
     + beta * sqrt (2 * volume * (ln (INR (length h)) + positive_variances l h)).
Proof.
  intro started. pose proof gamma_squared_positive as gamma.
  revert h started. refine (after_first_step _ _ _); [intros a s' | intros h a s' started IH]; intros volume large.
  - pose proof (information_nonnegative [(a, s')] l).
    apply Rplus_le_le_0_compat; apply Rmult_le_pos; auto using sqrt_pos; nra.
  - assert (0 <= positive_variances l h) by (apply total_nonnegative; intros; apply Rmax_r).
    unfold widths, positive_variances in *. rewrite !total_step by auto. cbn [length].
    pose proof (information_step h a s' l). pose proof (information_nonnegative h l).
    pose proof (leverage_range h a l). assert (room : information (fit h l) <= volume - leverage h a l) by lra.
    specialize (IH _ room).
    assert (floor : 0 < / INR (S (length h))) by (apply Rinv_0_lt_compat, lt_0_INR; lia).
    pose proof (potential_step beta _ (step_uncertainty h a l) (step_upper_variance h a l) _
                  beta_nonnegative (Rlt_le _ _ gamma) (uncertainty_nonnegative _ _) floor) as step.
    cbv zeta in step. change (_ ^ 2 / _) with (leverage h a l) in step. rewrite S_INR in *.
    pose proof (time_at_least_one h started) as late. set (t := INR (length h)) in *.
    pose proof (ln_nonnegative t late). pose proof (harmonic_step t ltac:(lra)).
    pose proof (Rmax_r (step_upper_variance h a l) 0). set (this := Rmax (step_upper_variance h a l) 0) in *.
    set (others := total (fun h a _ => Rmax _ 0) h) in *.
    assert (roots : sqrt (2 * (volume - leverage h a l) * (ln t + others))
                    + sqrt (2 * leverage h a l * (this + / (t + 1)))
                    <= sqrt (2 * volume * (ln (t + 1) + (others + this)))).
    { eapply Rle_trans; [apply root_products; lra |]. apply sqrt_le_1_alt, Rmult_le_compat; lra. }
    apply Rmult_le_compat_l with (r := beta) in roots; lra.
Qed.

(** Lemma D.5, `elliptical-potential`. *)
Theorem elliptical_potential l h : h <> [] -> possible h ->
  let volume := INR dimension * iota (length h) in
  widths beta l h
  <= 2 * volume * (1 + beta * gamma_squared)
     + beta * sqrt (2 * volume * (ln (INR (length h)) + positive_variances l h)).
Proof. intros started reached. now apply widths_by_volume, information_bound. Qed.

(** A width at the last plan is at most √2 times the present one. *)
Lemma frozen_width old h a l : (l < levels)%nat -> old <= beta ->
  old * uncertainty (planned_fit h l) (step_features h a l) <= sqrt 2 * (beta * step_uncertainty h a l).
Proof.
  intros is_level under. destruct (uncertainty_ratio h l (step_features h a l) is_level) as [_ ratio].
  pose proof (uncertainty_nonnegative (planned_fit h l) (step_features h a l)). unfold step_uncertainty. nra.
Qed.

(** (D.5) with the factor √2 that it lacks, `error-sum`. *)
Theorem error_sum l h : (S l < levels)%nat -> h <> [] -> radius_after h <= beta ->
  errors l h <= 2 * sqrt 2 * widths beta l h + sqrt 2 * widths beta (S l) h.
Proof.
  intros is_level started. unfold errors, widths.
  revert h started.
  refine (after_first_step _ _ _); [intros a s' | intros h a s' started IH]; intros under; [cbn; lra |].
  rewrite !total_step by auto. pose proof (radius_never_decreases h (a, s')). specialize (IH ltac:(lra)).
  enough (step_error h a l <= 2 * sqrt 2 * Rmin 1 (beta * step_uncertainty h a l)
                              + sqrt 2 * Rmin 1 (beta * step_uncertainty h a (S l))) by lra.
  assert (read : home_radius h <= beta) by lra. pose proof (frozen_width _ h a l (Nat.lt_succ_l _ _ is_level) read).
  pose proof (frozen_width _ h a (S l) is_level read).
  pose proof root_two. unfold planned_fit in *. apply Rplus_le_compat; apply scaled_minimum; lra.
Qed.

End Widths.
