(** The Gram matrices are positive definite, and between plans Σ̂ is nearly as good as Σ (Lemma H.6). *)

From Levis Require Export Run.

Section Grams.
Context {Task : task} {Truth : truth} {Parameters : parameters} {Schedule : schedule} {Solver : solver}.
Context {Instance_ok : valid_instance} {Parameters_ok : valid_parameters}.

(** Σ ⪰ λI. *)
Definition well_formed (r : regression) : Prop := definite dimension regularization (gram r).
Definition gram_determinant (r : regression) : R := determinant dimension (gram r).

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
Lemma planned_gram_is_smaller h l x :
  form dimension (gram (planned_fit h l)) x x <= form dimension (gram (fit h l)) x x.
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
          <= gram_determinant (fit h l) * squared (fit h l)) as [shrinks ratio].
  { induction h as [| [a s'] h IH]; [split; apply Rle_refl |].
    destruct (step_cases h (a, s')); [rewrite new_fit; lra | rewrite same_fit].
    unfold squared, gram_determinant in *. rewrite gram_step.
    pose proof (inverse_form_shrinks (fit_well_formed h l) (step_features h a l) (weight_positive h a l) x).
    pose proof (adjugate_form_grows (fit_well_formed h l) (step_features h a l) (weight_positive h a l) x). lra. }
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

End Grams.
