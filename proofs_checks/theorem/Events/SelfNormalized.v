(** A self-normalized Bernstein bound, in place of Theorem H.1: one step of its supermartingale.

    Let Z = ‖Σ x·noise/w²‖² in Σ⁻¹, and b = 9d + log (det Σ / λ^d). Then

        exp (κ·(√(Z + b) − 9/4·√b)),   for κ = 3/(4√d),

    is a supermartingale. The root makes the steps bounded, so that one rate κ serves at all times and no
    union bound is needed. The negative term in Z's update pays for the variance of the linear term. *)

From Levis Require Export Sums.

(** In this file g stands for √d = 1/γ². *)
Definition exponent (g Z b : R) : R := 3 / (4 * g) * (sqrt (Z + b) - 9 / 4 * sqrt b).

(** Z after a step with noise e, squared weight w, uncertainty u, and m = xᵀ Σ⁻¹ (Σ x·noise/w²). *)
Definition next_energy (Z m u w e : R) : R := Z + (2 * e * m + e ^ 2 * u ^ 2 / w - m ^ 2) / (w + u ^ 2).

(** The root lies under its tangent at r². *)
Lemma root_under_tangent x r : 0 <= x -> 0 < r -> sqrt x <= r + (x - r * r) / (2 * r).
Proof.
  intros nonnegative ?. destruct (root_facts x nonnegative). pose proof (pow2_ge_0 (sqrt x - r)).
  enough (sqrt x - r <= (x - r * r) / (2 * r)) by lra. apply divide_at_least; lra.
Qed.

(** Raising b raises √(Z + b) by no more than it raises √b. *)
Lemma root_increments Z b b' : 0 <= Z -> 0 <= b <= b' -> sqrt (Z + b') - sqrt (Z + b) <= sqrt b' - sqrt b.
Proof.
  intros ? ?. destruct (root_facts b), (root_facts b'), (root_facts (Z + b)); try lra.
  assert (sqrt b <= sqrt b') by (apply sqrt_le_1_alt; lra).
  assert (sqrt b <= sqrt (Z + b)) by (apply sqrt_le_1_alt; lra).
  enough (sqrt (Z + b') <= sqrt (Z + b) + sqrt b' - sqrt b) by lra. apply root_at_most; nra.
Qed.

Lemma exp_of_small_parabola alpha beta e :
  - (3 / 4) <= alpha <= 3 / 4 -> 0 <= beta <= 1 / 8 -> -1 <= e <= 1 ->
  exp (alpha * e + beta * e ^ 2) <= 1 + alpha * e + (2 * alpha ^ 2 + 5 / 4 * beta) * e ^ 2.
Proof.
  intros ? ? ?. assert (0 <= e ^ 2 <= 1) by nra. assert (0 <= beta * e ^ 2 <= 1 / 8) by nra.
  assert (alpha * e <= 3 / 4) by nra.
  eapply Rle_trans; [apply (exp_under_quadratic 1); lra |].
  pose proof (pow2_ge_0 (alpha * e - beta * e ^ 2)).
  assert ((beta * e ^ 2) ^ 2 <= 1 / 8 * (beta * e ^ 2)) by nra. lra.
Qed.

Section Step.
Variables (g Z m u w b b' : R).
Hypothesis g_large : 1 <= g.
Hypothesis Z_nonnegative : 0 <= Z.
Hypothesis w_positive : 0 < w.
Hypothesis u_range : 0 <= u <= g * w.
Hypothesis m_range : m * m <= u ^ 2 * Z.
Hypothesis b_large : 9 * g * g <= b.
Hypothesis b_grows : b + u ^ 2 / (w + u ^ 2) <= b'.

(** By the tangent of the root at ρ², a noise e raises the exponent by at most αe + βe² − drift. *)
Let kappa := 3 / (4 * g).
Let rho := sqrt (Z + b').
Let D := w + u ^ 2.
Let alpha := kappa * m / (rho * D).
Let beta := kappa * u ^ 2 / (2 * rho * w * D).
Let drift := kappa * m ^ 2 / (2 * rho * D).

Local Lemma sizes :
  0 < kappa <= 3 / 4 /\ kappa * g = 3 / 4 /\ w <= D /\ 0 < b <= b' /\ 3 * g <= rho /\ rho * rho = Z + b'.
Proof.
  assert (w <= D) by (unfold D; nra). assert (0 <= u ^ 2 / D) by (apply divide_nonnegative; nra).
  assert (kappa * g = 3 / 4) by (unfold kappa; field; lra). fold D in b_grows.
  repeat split; try nra; [apply root_at_least | apply sqrt_sqrt]; nra.
Qed.

(** The floor w² ≥ γ²u keeps both α and β small. *)
Local Lemma alpha_range : - (3 / 4) <= alpha <= 3 / 4.
Proof.
  destruct sizes as (? & product & ? & ? & ? & ?). assert (0 < rho * D) by nra.
  assert (m * m <= (u * rho) * (u * rho)) by nra. assert (0 <= u * rho) by nra.
  assert (- (u * rho) <= m <= u * rho) by (split; nra). assert (u <= g * D) by nra.
  assert (- (g * D * rho) <= m <= g * D * rho) by (split; nra).
  split; [apply divide_at_least | apply divide_at_most]; auto; rewrite <- product; nra.
Qed.

Local Lemma beta_range : 0 <= beta <= 1 / 8.
Proof.
  destruct sizes as (? & product & ? & ? & ? & _). assert (0 < w * D) by nra.
  assert (0 < 2 * rho * w * D) by nra.
  split; [apply divide_nonnegative; nra | apply divide_at_most; auto].
  assert (u ^ 2 <= g * g * (w * w)) by nra. assert (w * w <= w * D) by nra.
  assert (u ^ 2 <= g * g * (w * D)) by nra.
  apply Rle_trans with (kappa * g * g * (w * D)); [| rewrite product]; nra.
Qed.

(** The variance of αe is paid for by the drift, and the mean of βe² by the growth of √b. *)
Local Lemma drift_pays_for_variance : 2 * alpha ^ 2 * w <= drift.
Proof.
  destruct sizes as (? & _ & ? & _ & ? & _). assert (0 < rho * D) by nra.
  replace (2 * alpha ^ 2 * w) with (drift * (4 * kappa * w / (rho * D))) by (unfold alpha, drift; field; lra).
  assert (0 <= drift) by (apply divide_nonnegative; nra).
  assert (4 * kappa * w / (rho * D) <= 1) by (apply divide_at_most; nra). nra.
Qed.

Local Lemma growth_pays_for_square : beta * w <= kappa * (sqrt b' - sqrt b).
Proof.
  destruct sizes as (? & _ & ? & ? & ? & _). fold D in b_grows.
  replace (beta * w) with (kappa * (u ^ 2 / D / (2 * rho))) by (unfold beta; field; lra).
  apply Rmult_le_compat_l; [lra |]. apply divide_at_most; [lra |].
  assert (sqrt b <= sqrt b') by (apply sqrt_le_1_alt; lra).
  assert (sqrt b' <= rho) by (apply sqrt_le_1_alt; lra).
  destruct (root_facts b), (root_facts b'); nra.
Qed.

(** One step, for any centred noise in [−1, 1] whose variance is at most w. *)
Theorem exponent_is_supermartingale n p (noise : vector) :
  distribution n p -> dot n p noise = 0 -> dot n p (fun i => noise i ^ 2) <= w ->
  (forall i, -1 <= noise i <= 1) -> (forall i, 0 <= next_energy Z m u w (noise i)) ->
  dot n p (fun i => exp (exponent g (next_energy Z m u w (noise i)) b')) <= exp (exponent g Z b).
Proof.
  intros is_distribution centred variance bounded nonnegative.
  destruct sizes as (? & _ & ? & ? & ? & square). pose proof beta_range.
  eapply Rle_trans.
  - apply (mean_of_exp _ _ is_distribution _ noise (kappa * (rho - 9 / 4 * sqrt b') - drift)
             alpha (2 * alpha ^ 2 + 5 / 4 * beta) centred).
    intros i _. eapply Rle_trans; [| apply exp_of_small_parabola; auto using alpha_range].
    apply exp_monotone. unfold exponent. fold kappa. specialize (nonnegative i).
    set (next := next_energy Z m u w (noise i)) in *.
    assert (tangent : sqrt (next + b') <= rho + (next + b' - rho * rho) / (2 * rho))
      by (apply root_under_tangent; lra).
    assert (kappa * ((next + b' - rho * rho) / (2 * rho)) = alpha * noise i + beta * noise i ^ 2 - drift).
    { rewrite square. unfold next, next_energy, alpha, beta, drift. fold D. field. lra. }
    apply Rmult_le_compat_l with (r := kappa) in tangent; lra.
  - apply exp_monotone. unfold exponent. fold kappa.
    apply Rmult_le_compat_l with (r := 2 * alpha ^ 2 + 5 / 4 * beta) in variance; [| nra].
    assert (increments : rho - sqrt (Z + b) <= sqrt b' - sqrt b) by (apply root_increments; lra).
    apply Rmult_le_compat_l with (r := kappa) in increments; [| lra].
    pose proof drift_pays_for_variance. pose proof growth_pays_for_square. lra.
Qed.
End Step.
