(** Facts about real numbers: quotients, roots, logarithms and infima. *)

From Coq Require Export Lra Lia Psatz Classical_Prop FunctionalExtensionality.
From Levis Require Export Prelude.

(** Split every minimum, maximum and absolute value in sight into its two cases. *)
Ltac split_extremes :=
  unfold clip, Rmin, Rmax, Rabs in *;
  repeat match goal with
  | |- context [Rle_dec ?a ?b] => destruct (Rle_dec a b)
  | |- context [Rcase_abs ?a] => destruct (Rcase_abs a)
  | _ : context [Rle_dec ?a ?b] |- _ => destruct (Rle_dec a b)
  | _ : context [Rcase_abs ?a] |- _ => destruct (Rcase_abs a)
  end.

Lemma holds_spec claim : Bool.reflect claim (holds claim).
Proof. unfold holds. destruct (Rlogic.sig_not_dec claim); [left; now apply NNPP | now right]. Qed.

Lemma at_most_spec x y : Bool.reflect (x <= y) (x <=? y).
Proof. unfold at_most. destruct (Rle_dec x y); now constructor. Qed.

(** [infimum] is the greatest lower bound of any nonempty set that has a lower bound. *)
Lemma infimum_spec (set : R -> Prop) : (exists x, set x) -> (exists low, forall x, set x -> low <= x) ->
  forall low, low <= infimum set <-> (forall x, set x -> low <= x).
Proof.
  intros [point inside] bounded low. unfold infimum. destruct (Rlogic.sig_not_dec _) as [both | []].
  - cbv zeta. destruct (completeness _ _ _) as (m & upper & lowest). simpl. split; [| apply upper].
    intros under x member. apply Rle_trans with m; auto. apply lowest. intros b is_low. now apply is_low.
  - split; auto. exists point. intros b is_low. now apply is_low.
Qed.

(** * Quotients *)

Lemma divide_nonnegative a b : 0 <= a -> 0 < b -> 0 <= a / b.
Proof. intros. apply Rmult_le_pos; auto using Rlt_le, Rinv_0_lt_compat. Qed.

Lemma divide_at_most a b c : 0 < b -> a <= c * b -> a / b <= c.
Proof. intros. apply Rmult_le_reg_r with b; auto. now replace (a / b * b) with a by (field; lra). Qed.

Lemma divide_at_least a b c : 0 < b -> c * b <= a -> c <= a / b.
Proof. intros. apply Rmult_le_reg_r with b; auto. now replace (a / b * b) with a by (field; lra). Qed.

(** * Counts and ranges *)

Lemma count_at_least_one n : (0 < n)%nat -> 1 <= INR n.
Proof. exact (le_INR 1 n). Qed.

Lemma count_above x : x < INR (Z.to_nat (up x)).
Proof.
  destruct (archimed x) as [above _]. apply (Rlt_le_trans _ _ _ above). rewrite INR_IZR_INZ. apply IZR_le.
  lia.
Qed.

Lemma clip_range x : 0 <= clip x <= 1.
Proof. split_extremes; lra. Qed.

Lemma absolute_between {x bound} : Rabs x <= bound -> - bound <= x <= bound.
Proof. split_extremes; lra. Qed.

Lemma power_range x n : 0 <= x <= 1 -> 0 <= x ^ n <= 1.
Proof. intros. induction n; simpl; nra. Qed.

(** * Roots *)

Lemma root_facts x : 0 <= x -> 0 <= sqrt x /\ sqrt x * sqrt x = x.
Proof. auto using sqrt_pos, sqrt_sqrt. Qed.

Lemma root_at_most x y : 0 <= y -> x <= y * y -> sqrt x <= y.
Proof. intros. rewrite <- (sqrt_square y) by auto. now apply sqrt_le_1_alt. Qed.

Lemma root_at_least x y : y * y <= x -> y <= sqrt x.
Proof. intros. destruct (root_facts x); nra. Qed.

Lemma root_of_sum x y : 0 <= x -> 0 <= y -> sqrt (x + y) <= sqrt x + sqrt y.
Proof. intros. destruct (root_facts x), (root_facts y); auto. apply root_at_most; nra. Qed.

Lemma root_two : 7 / 5 <= sqrt 2 <= 3 / 2.
Proof. destruct (root_facts 2); nra. Qed.

(** The step of Cauchy–Schwarz for sums of roots. *)
Lemma root_products a b c e : 0 <= a -> 0 <= b -> 0 <= c -> 0 <= e ->
  sqrt (a * b) + sqrt (c * e) <= sqrt ((a + c) * (b + e)).
Proof.
  intros. rewrite (sqrt_mult a), (sqrt_mult c) by auto. apply root_at_least.
  rewrite <- (sqrt_sqrt a), <- (sqrt_sqrt b), <- (sqrt_sqrt c), <- (sqrt_sqrt e) at -1 by auto.
  rewrite !sqrt_square by apply sqrt_pos.
  pose proof (pow2_ge_0 (sqrt a * sqrt e - sqrt b * sqrt c)). lra.
Qed.

(** A parabola that is never negative has no two roots. Cauchy–Schwarz follows from this. *)
Lemma discriminant a b c : 0 <= a -> (forall t, 0 <= c + 2 * b * t + a * t * t) -> b * b <= a * c.
Proof.
  intros [positive | <-] above.
  - specialize (above (- b / a)).
    replace (c + 2 * b * (- b / a) + a * (- b / a) * (- b / a)) with (c - b * b / a) in above by (field; lra).
    replace (b * b) with (a * (b * b / a)) by (field; lra). nra.
  - destruct (Req_dec b 0); [nra |]. specialize (above (- (c + 1) / (2 * b))).
    replace (2 * b * (- (c + 1) / (2 * b))) with (- (c + 1)) in above by (field; lra). lra.
Qed.

(** * Exponentials and logarithms *)

Lemma exp_monotone x y : x <= y -> exp x <= exp y.
Proof. intros [less | ->]; auto using Rlt_le, exp_increasing, Rle_refl. Qed.

Lemma ln_monotone x y : 0 < x -> x <= y -> ln x <= ln y.
Proof. intros positive [less | ->]; auto using Rlt_le, ln_increasing, Rle_refl. Qed.

Lemma ln_nonnegative x : 1 <= x -> 0 <= ln x.
Proof. intros. rewrite <- ln_1. apply ln_monotone; lra. Qed.

Lemma ln_quotient x y : 0 < x -> 0 < y -> ln (x / y) = ln x - ln y.
Proof. intros. unfold Rdiv. rewrite ln_mult, ln_Rinv; auto using Rinv_0_lt_compat. Qed.

(** The logarithm lies under its tangent at y. *)
Lemma ln_tangent x y : 0 < x -> 0 < y -> ln x <= ln y + x / y - 1.
Proof.
  intros. pose proof (exp_ineq1_le (ln (x / y))) as tangent.
  rewrite exp_ln, ln_quotient in tangent by auto using Rdiv_lt_0_compat. lra.
Qed.

Lemma ln_one_plus z : 0 <= z -> z / (1 + z) <= ln (1 + z).
Proof.
  intros. pose proof (ln_tangent 1 (1 + z)) as tangent. rewrite ln_1 in tangent.
  replace (z / (1 + z)) with (1 - 1 / (1 + z)) by (field; lra). lra.
Qed.

(** The inequality behind Bernstein's. We use C = 1 for x ≤ 1, and C = 2/3 for x ≤ 1/2. *)
Lemma exp_under_quadratic C x : 1 / 2 <= C -> C * x <= 2 * C - 1 -> exp x <= 1 + x + C * x ^ 2.
Proof.
  intros large small.
  set (f := fun x => exp (- x) * (1 + x + C * (x * x))).
  set (f' := fun x => exp (- x) * (x * (2 * C - 1 - C * x))).
  assert (derivative : forall y, derivable_pt_lim f y (f' y)).
  { intro y.
    replace (f' y) with (exp (- y) * - (1) * (1 + y + C * (y * y))
                         + exp (- y) * (0 + 1 + C * (1 * y + y * 1))) by (unfold f'; ring).
    apply (derivable_pt_lim_mult (fun x => exp (- x)) (fun x => 1 + x + C * (x * x))).
    - apply (derivable_pt_lim_comp (fun x => - x) exp), derivable_pt_lim_exp.
      apply (derivable_pt_lim_opp id), derivable_pt_lim_id.
    - apply (derivable_pt_lim_plus (fun x => 1 + x) (fun x => C * (x * x))).
      + apply (derivable_pt_lim_plus (fct_cte 1) id); auto using derivable_pt_lim_const, derivable_pt_lim_id.
      + apply (derivable_pt_lim_scal (fun x => x * x)), (derivable_pt_lim_mult id id);
          apply derivable_pt_lim_id. }
  assert (least_at_zero : f 0 <= f x).
  { destruct (Rtotal_order x 0) as [negative | [-> | positive]]; [| lra |].
    - destruct (MVT_cor2 f f' x 0) as (y & difference & between); auto.
      assert (y * (2 * C - 1 - C * y) <= 0) by nra.
      assert (f' y <= 0) by (unfold f'; pose proof (exp_pos (- y)); nra). nra.
    - destruct (MVT_cor2 f f' 0 x) as (y & difference & between); auto.
      assert (0 <= y * (2 * C - 1 - C * y)) by (apply Rmult_le_pos; nra).
      assert (0 <= f' y) by (unfold f'; pose proof (exp_pos (- y)); nra). nra. }
  unfold f in least_at_zero. rewrite Ropp_0, exp_0, exp_Ropp in least_at_zero. pose proof (exp_pos x).
  replace (1 + x + C * x ^ 2) with (exp x * (/ exp x * (1 + x + C * (x * x)))) by (field; lra). nra.
Qed.
