(** The spread H of the empirical radius: its update, by a weight that may be 0, and how it compares with Σ. *)

From Levis Require Export Matrices EmpiricalRadius.

(** * The update *)

(** It does nothing, or it is an update of [Matrices.v]. *)
Lemma add_scaled_cases A q z : 0 <= q ->
  q = 0 /\ add_scaled A q z = A \/ 0 < q /\ add_scaled A q z = add_outer A z (/ q).
Proof.
  intros [positive | <-]; [right | left]; split; auto.
  all: extensionality i; extensionality j; unfold add_scaled, add_outer; field; lra.
Qed.

Section Update.
Context {n : nat} {floor : R} {A : matrix} (definite_A : definite n floor A).
Context {q : R} (nonnegative : 0 <= q) (z : vector).

(** A stays positive definite. *)
Lemma definite_add_scaled : definite n floor (add_scaled A q z).
Proof.
  destruct (add_scaled_cases A q z nonnegative) as [[_ ->] | [? ->]]; auto using definite_add_outer, Rinv_0_lt_compat.
Qed.

(** Its form gains q⟨x, z⟩². *)
Lemma form_add_scaled x : form n (add_scaled A q z) x x = form n A x x + q * dot n x z ^ 2.
Proof.
  destruct (add_scaled_cases A q z nonnegative) as [[-> ->] | [? ->]]; [ring |].
  rewrite form_add_outer, (dot_commutes n z). field. lra.
Qed.

(** The matrix determinant lemma. *)
Lemma determinant_add_scaled : determinant n (add_scaled A q z) = determinant n A * (1 + q * inverse_form n A z z).
Proof.
  destruct (add_scaled_cases A q z nonnegative) as [[-> ->] | [? ->]]; [ring |].
  rewrite (determinant_add_outer _ _ definite_A) by now apply Rinv_0_lt_compat. field. lra.
Qed.

(** The squared norm in the inverse, when A gains q z zᵀ and the vector gains e z. *)
Lemma inverse_form_add_scaled (next y : vector) e (cross := inverse_form n A z y) (own := inverse_form n A z z) :
  (forall i, (i < n)%nat -> next i = y i + e * z i) ->
  inverse_form n (add_scaled A q z) next next
  = inverse_form n A y y + (2 * cross * e + own * e ^ 2 - q * cross ^ 2) / (1 + q * own).
Proof.
  intros moved. pose proof (inverse_form_expand definite_A _ _ _ _ moved) as expanded. fold cross own in expanded.
  destruct (add_scaled_cases A q z nonnegative) as [[-> ->] | [positive ->]]; [rewrite expanded; field |].
  rewrite (sherman_morrison definite_A z (Rinv_0_lt_compat _ positive)), expanded. fold own.
  replace (inverse_form n A z next) with (cross + e * own).
  - assert (0 <= own) by apply (inverse_form_nonnegative definite_A). field. nra.
  - unfold cross, own. rewrite (inverse_form_commutes definite_A z y), (inverse_form_commutes definite_A z next).
    unfold inverse_form.
    rewrite !(dot_commutes _ _ (solve _ _ z)), (dot_linear _ _ next 1 y e z); [ring |].
    intros. rewrite moved by auto. ring.
Qed.
End Update.

(** * Comparing two matrices *)

(** A ⪯ κB. *)
Definition dominated (n : nat) (A B : matrix) (kappa : R) : Prop :=
  0 <= kappa /\ forall x, form n A x x <= kappa * form n B x x.

Section Comparison.
Context {n : nat} {floor : R} {A B : matrix} (definite_B : definite n floor B).

(** If any κ will do, the least one will. *)
Lemma largest_eigenvalue_dominates :
  (exists kappa, dominated n A B kappa) -> dominated n A B (largest_eigenvalue n A B).
Proof.
  intros some. assert (greatest : forall low, (forall kappa, dominated n A B kappa -> low <= kappa) ->
                                    low <= largest_eigenvalue n A B).
  { intro low. apply (infimum_spec _ some). exists 0. now intros kappa []. }
  split; [apply greatest; now intros kappa [] |]. intro x.
  destruct (form_nonnegative definite_B x) as [positive | zero].
  - replace (form n A x x) with (form n A x x / form n B x x * form n B x x) by (field; lra).
    apply Rmult_le_compat_r, greatest; [lra |]. intros kappa [_ under]. now apply divide_at_most.
  - destruct some as (kappa & _ & under). specialize (under x). rewrite <- zero in *. lra.
Qed.

(** A ⪯ κB gives B⁻¹ ⪯ κA⁻¹. *)
Lemma inverse_form_dominated kappa x : definite n floor A -> dominated n A B kappa ->
  inverse_form n B x x <= kappa * inverse_form n A x x.
Proof.
  intros definite_A [nonnegative under]. specialize (under (solve n B x)).
  rewrite <- (inverse_form_as_form definite_B) in under.
  pose proof (form_cauchy_schwarz definite_A (solve n B x) (solve n A x)) as bound.
  rewrite <- (inverse_form_as_form definite_A), (form_solve definite_A), dot_commutes in bound.
  fold (inverse_form n B x x) in bound. pose proof (inverse_form_nonnegative definite_A x) as norm.
  apply (Rmult_le_compat_r _ _ _ norm) in under. pose proof (Rmult_le_pos _ _ nonnegative norm). nra.
Qed.

(** Some κ still does after both have gained a multiple of x xᵀ. *)
Lemma still_dominated kappa q x w : 0 <= q -> 0 < w -> dominated n A B kappa ->
  dominated n (add_scaled A q (fun i => x i / w)) (add_outer B x w) (kappa + q / w).
Proof.
  intros nonnegative heavy [? under]. pose proof (divide_nonnegative q w nonnegative heavy).
  split; [lra |]. intro y. specialize (under y). pose proof (form_nonnegative definite_B y).
  rewrite (form_add_scaled nonnegative), form_add_outer, (dot_commutes n x), (dot_linear n y _ (/ w) x 0 x)
    by (intros; lra).
  replace (q * _ ^ 2) with (q / w * (dot n y x * dot n y x / w)) by (field; lra).
  assert (0 <= dot n y x * dot n y x / w) by (apply divide_nonnegative; nra). nra.
Qed.
End Comparison.
