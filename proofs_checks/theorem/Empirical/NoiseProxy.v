(** The empirical radius along a run: it never decreases, and q bounds the noise while θ* is within β. *)

From Levis Require Export Radii Spreads.

(** For a mean μ in [low, high] and a second moment ν, ε² + 2v is (y − μ)² + 2(ν − μ²). Put either bound on ν
    in it: the first peaks at μ = low, and the second at μ = worst. *)
Lemma moment_bounds y top mu nu low high next (worst := Rmin (Rmax (top - y) low) high) :
  0 <= y -> 0 <= low -> low <= mu <= high -> nu <= next -> nu <= top * mu ->
  (y - mu) ^ 2 + 2 * (nu - mu ^ 2)
  <= Rmin ((y - low) ^ 2 + 2 * (next - low ^ 2)) ((y - worst) ^ 2 + 2 * worst * (top - worst)).
Proof.
  intros. apply Rmin_glb; [nra |]. enough (0 <= (worst - mu) * (2 * (top - y) - worst - mu)) by lra.
  pose proof (pow2_ge_0 (top - y - mu)). unfold worst, Rmin, Rmax. repeat destruct Rle_dec; nra.
Qed.

Section Noise.
Context {Task : task} {Truth : truth} {Parameters : parameters} {Solver : solver}.
Context {Instance_ok : valid_instance} {Parameters_ok : valid_parameters}.
Local Existing Instance empirical.

(** * Names for H_l, r_l and β after h, and for q_l and z_l in the step that follows h *)

Definition spread (h : history) (l : nat) : matrix := spreads (notes (learner_after h)) l.
Definition own_radius (h : history) (l : nat) : R := level_radius (spread h l) (fit h l).
Definition uncapped_after (h : history) : R := uncapped (notes (learner_after h)).

Definition step_noise_bound (h : history) (a s' l : nat) : R :=
  noise_bound (uncapped_after h) (learn h (learner_after h) a s') l.
Definition step_score (h : history) (a l : nat) : vector := fun i => step_features h a l i / step_weight h a l.

(** θ* is within r_l at every level, or at least within β. *)
Definition within_own_radius (h : history) : Prop :=
  forall l, (l < levels)%nat -> distance (fit h l) true_theta <= own_radius h l.
Definition within_uncapped (h : history) : Prop :=
  forall l, (l < levels)%nat -> distance (fit h l) true_theta <= uncapped_after h.

(** * One step *)

(** H gains q z zᵀ. *)
Lemma spread_step h a s' l :
  spread ((a, s') :: h) l = add_scaled (spread h l) (step_noise_bound h a s' l) (step_score h a l).
Proof. unfold spread. now rewrite notes_step. Qed.

(** β is a running maximum. *)
Lemma uncapped_step h step :
  uncapped_after (step :: h) = Rmax (uncapped_after h) (largest levels (own_radius (step :: h))).
Proof.
  destruct step as [a s']. unfold uncapped_after, own_radius, spread. rewrite notes_step.
  cbn [remember empirical gather uncapped]. do 2 f_equal. extensionality l. now rewrite fit_step.
Qed.

(** The radius never decreases, since neither β nor its cap does. *)
Lemma empirical_is_valid : valid_schedule.
Proof.
  intros h step.
  assert (rises : uncapped_after h <= uncapped_after (step :: h)) by (rewrite uncapped_step; apply Rmax_l).
  split; [apply Rle_min_compat_l, proved_radius_monotone; lia | exact (Rle_min_compat_r _ _ _ rises)].
Qed.

(** β covers every r_l. *)
Lemma own_radius_suffices h : within_own_radius h -> within_uncapped h.
Proof.
  intros within l is_level. apply (Rle_trans _ _ _ (within l is_level)). destruct h as [| step h]; [apply Rle_refl |].
  rewrite uncapped_step. eapply Rle_trans; [| apply Rmax_r]. now apply largest_over.
Qed.

(** On G, θ* is within β. *)
Lemma containment_suffices h : contained h -> within_uncapped h.
Proof. intros inside l is_level. apply (Rle_trans _ _ _ (inside l is_level)), Rmin_l. Qed.

(** * The matrices *)

(** q ≥ 0, on G or off it. *)
Lemma noise_bound_nonnegative h a s' l : 0 <= step_noise_bound h a s' l.
Proof. apply divide_nonnegative; [apply Rmax_l | lra]. Qed.

(** H ⪰ λI. *)
Lemma spread_definite h l : definite dimension regularization (spread h l).
Proof.
  induction h as [| [a s'] h IH]; [apply definite_scalar, regularization_positive |].
  rewrite spread_step. apply (definite_add_scaled IH), noise_bound_nonnegative.
Qed.

(** H_l ⪯ κΣ_l, for the κ of r_l. *)
Lemma spread_dominated h l :
  dominated dimension (spread h l) (gram (fit h l)) (largest_eigenvalue dimension (spread h l) (gram (fit h l))).
Proof.
  apply (largest_eigenvalue_dominates (fit_well_formed h l)). induction h as [| [a s'] h [kappa IH]].
  - exists 1. split; [lra |]. intro x. now rewrite Rmult_1_l; right.
  - rewrite spread_step, gram_step. eexists.
    apply (still_dominated (fit_well_formed h l)); eauto using noise_bound_nonnegative, weight_positive.
Qed.

(** * The noise *)

Context {h : history} {a : nat} (reached : possible h) (is_action : (a < actions)%nat).

(** E[y²] ≤ top·E[y]. *)
Lemma second_moment_by_range l : true_mean h a (S l) <= largest states (target h l) * true_mean h a l.
Proof.
  unfold true_mean, expected. rewrite <- dot_scale. apply mean_monotone; [now apply successors |].
  intros s' under%(largest_over _ (target h l)). rewrite target_next. pose proof (target_range h l s'). nra.
Qed.

Hypothesis within : within_uncapped h.

(** lo ≤ E[y] ≤ hi. *)
Lemma mean_in_interval s' l (seen := learn h (learner_after h) a s') :
  true_mean h a l <= highest_mean (uncapped_after h) seen l /\
  ((l < levels)%nat -> lowest_mean (uncapped_after h) seen l <= true_mean h a l).
Proof.
  pose proof (true_mean_range reached is_action l) as range. unfold lowest_mean, highest_mean.
  destruct (Nat.ltb_spec l levels) as [is_level |]; [| split; [lra | lia]].
  enough (error : Rabs (true_mean h a l - prediction seen l) <= margin (uncapped_after h) seen l)
    by (clear - error range; split_extremes; lra).
  rewrite true_mean_is_linear. apply (Rle_trans _ _ _ (prediction_error _ _ (fit_well_formed h l))).
  rewrite Rmult_comm. apply Rmult_le_compat_r; auto using uncertainty_nonnegative.
Qed.

(** q ≥ (ε² + 2v)/3, whichever successor is drawn: `noise-proxy`. *)
Theorem noise_proxy s' l : (l < levels)%nat ->
  ((target h l s' - true_mean h a l) ^ 2 + 2 * true_variance h a l) / 3 <= step_noise_bound h a s' l.
Proof.
  intros is_level. rewrite (variance_by_moments reached is_action).
  apply Rmult_le_compat_r; [lra |]. eapply Rle_trans; [| apply Rmax_r]. apply moment_bounds.
  - apply target_range.
  - apply Rmax_l.
  - split; now apply mean_in_interval.
  - apply mean_in_interval.
  - apply second_moment_by_range.
Qed.

End Noise.
