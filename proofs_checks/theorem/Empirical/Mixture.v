(** One step of the empirical radius's supermartingale, in one dimension.

    For a centred noise e of variance v, and any q ≥ (e² + 2v)/3, the mean of exp (ξe − ξ²q/2) is at most 1 for
    every ξ (Delyon 2009). The method of mixtures averages this over a normal ξ (de la Peña, Klass and Lai 2004;
    Abbasi-Yadkori, Pál and Szepesvári 2011). We bound the closed form of that average directly, with no integral. *)

From Levis Require Export Sums.

(** The logarithm of the mean of exp (ξe − ξ²q/2), when ξ is normal with mean a and variance n. *)
Definition log_growth (a n e q : R) : R := ((2 * a * e + n * e ^ 2 - q * a ^ 2) / (1 + q * n) - ln (1 + q * n)) / 2.

(** Delyon's inequality. The ratio of its two sides has a derivative with the sign of x. *)
Lemma delyon x : exp (x - x ^ 2 / 6) <= 1 + x + x ^ 2 / 3.
Proof.
  set (ratio := fun x => (1 + x + x * x * / 3) * exp (x * x * / 6 - x)).
  assert (smooth : derivable ratio) by (unfold ratio; reg).
  assert (slope : forall y, derive_pt ratio y (smooth y) = y * (y ^ 2 * exp (y * y * / 6 - y) / 9))
    by (intro; unfold ratio; reg; unfold comp; field).
  assert (factor : forall y, 0 <= y ^ 2 * exp (y * y * / 6 - y) / 9)
    by (intro; pose proof (exp_pos (y * y * / 6 - y)); pose proof (pow2_ge_0 y); nra).
  assert (least_at_zero : ratio 0 <= ratio x).
  { destruct (Rtotal_order x 0) as [sign | [-> | sign]]; [| lra |].
    all: destruct (MVT_cor1 ratio _ _ smooth sign) as (y & difference & between).
    all: rewrite slope in difference; specialize (factor y); assert (0 <= x * y) by nra; nra. }
  unfold ratio in least_at_zero. rewrite !Rmult_0_l, Rminus_0_r, exp_0 in least_at_zero.
  apply Rmult_le_reg_r with (exp (x * x * / 6 - x)); [apply exp_pos |].
  rewrite <- exp_plus. replace (x - x ^ 2 / 6 + _) with 0 by field. rewrite exp_0. lra.
Qed.

(** The same, averaged over a normal ξ. With r² = 1 + ne²/3 and cr = 3 − ae, r times the right side rises with r,
    and at r = 1 this is Delyon's inequality for 3 − c. *)
Lemma mixed_delyon a n e : 0 <= n -> exp (log_growth a n e (e ^ 2 / 3)) <= 1 + a * e + (a ^ 2 + n) / 3 * e ^ 2.
Proof.
  intros ?. pose proof (pow2_ge_0 e). set (r := sqrt (1 + e ^ 2 / 3 * n)). set (c := (3 - a * e) / r).
  assert (large : 1 <= r) by (apply root_at_least; nra).
  assert (square : r * r = 1 + e ^ 2 / 3 * n) by (apply sqrt_sqrt; nra).
  assert (product : a * e = 3 - c * r) by (unfold c; field; lra). clearbody c r.
  assert (product_squared : (a * e) ^ 2 = (3 - c * r) ^ 2) by now rewrite product.
  replace (log_growth _ _ _ _) with ((3 - c) - (3 - c) ^ 2 / 6 + - ln r).
  - rewrite exp_plus, exp_Ropp, exp_ln by lra. apply divide_at_most; [lra |]. apply (Rle_trans _ _ _ (delyon _)).
    replace (1 + a * e + _) with (r * r + (3 - c * r) + (3 - c * r) ^ 2 / 3) by lra.
    enough (0 <= (r - 1) * (r * r + r - 2 + (c * (r + 1) / 2 - 3) ^ 2 + (c * (r - 1)) ^ 2 / 12)) by lra.
    pose proof (pow2_ge_0 (c * (r + 1) / 2 - 3)). pose proof (pow2_ge_0 (c * (r - 1))).
    assert (1 <= r * r) by nra. apply Rmult_le_pos; lra.
  - unfold log_growth. rewrite <- square, ln_mult by lra.
    replace (2 * a * e + _ - _) with (2 * (3 - c * r) + 3 * (r * r - 1) - (3 - c * r) ^ 2 / 3) by lra. field. lra.
Qed.

(** A larger q gives less growth. *)
Lemma log_growth_falls a n e q q' : 0 <= n -> 0 <= q <= q' -> log_growth a n e q' <= log_growth a n e q.
Proof.
  intros ? ?. assert (1 <= 1 + q * n <= 1 + q' * n) by nra.
  assert (ln (1 + q * n) <= ln (1 + q' * n)) by (apply ln_monotone; lra).
  set (gap := (q' - q) * (a + n * e) ^ 2 / ((1 + q * n) * (1 + q' * n))).
  assert (0 <= gap) by (pose proof (pow2_ge_0 (a + n * e)); apply divide_nonnegative; nra).
  enough (log_growth a n e q - log_growth a n e q' = (gap + ln (1 + q' * n) - ln (1 + q * n)) / 2) by lra.
  unfold log_growth, gap. field. lra.
Qed.

(** A part of q may be spent first, on narrowing the normal. *)
Lemma log_growth_split a n e q q' (g := 1 + q * n) : 0 <= n -> 0 <= q -> 0 <= q' ->
  log_growth a n e (q + q') = log_growth a n 0 q + log_growth (a / g) (n / g) e q'.
Proof.
  intros. assert (1 <= g) by (unfold g; nra). assert (0 <= n / g) by (apply divide_nonnegative; lra).
  unfold log_growth. replace (1 + (q + q') * n) with (g * (1 + q' * (n / g))) at 2 by (unfold g in *; field; lra).
  rewrite ln_mult by nra. unfold g in *. field. nra.
Qed.

(** The part 2v/3 pays for the mean of the parabola in [mixed_delyon]. *)
Lemma variance_is_paid a n v (g := 1 + 2 * v / 3 * n) : 0 <= n -> 0 <= v ->
  log_growth a n 0 (2 * v / 3) + ((a / g) ^ 2 + n / g) / 3 * v <= 0.
Proof.
  intros. assert (spent : 0 <= 2 * v / 3 * n) by nra. pose proof (ln_one_plus _ spent) as tangent. fold g in tangent.
  assert (0 <= v * (2 * v / 3 * n) * (a / g) ^ 2) by (apply Rmult_le_pos; [nra | apply pow2_ge_0]).
  replace (_ + _) with ((2 * v / 3 * n / g - ln g) / 2 - v * (2 * v / 3 * n) * (a / g) ^ 2 / 3); [lra |].
  unfold log_growth, g. field. lra.
Qed.

(** The mean growth is at most 1. The bound q may depend on the outcome. *)
Theorem mixture_step m p (e q : vector) a n : distribution m p -> dot m p e = 0 -> 0 <= n ->
  (forall i, (i < m)%nat -> (e i ^ 2 + 2 * dot m p (fun j => e j ^ 2)) / 3 <= q i) ->
  dot m p (fun i => exp (log_growth a n (e i) (q i))) <= 1.
Proof.
  intros is_distribution centred ? covers. set (v := dot m p (fun j => e j ^ 2)) in *. set (g := 1 + 2 * v / 3 * n).
  assert (0 <= v) by (rewrite <- (dot_zero m p); apply mean_monotone; auto using pow2_ge_0).
  rewrite <- exp_0. eapply Rle_trans; [| now apply exp_monotone, (variance_is_paid a n v)].
  apply (mean_of_exp _ _ is_distribution _ e _ (a / g) _ centred). intros i inside%covers. pose proof (pow2_ge_0 (e i)).
  eapply Rle_trans; [apply exp_monotone | apply mixed_delyon, divide_nonnegative; nra].
  pose proof (log_growth_falls a n (e i) (2 * v / 3 + e i ^ 2 / 3) (q i)) as falls.
  rewrite log_growth_split in falls by lra. unfold g. lra.
Qed.
