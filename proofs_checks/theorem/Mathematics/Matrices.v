(** Positive definite matrices: elimination solves them, and what a rank-one update does to the inverse
    and to the determinant. *)

From Levis Require Export Sums.

Definition symmetric (A : matrix) : Prop := forall i j, A i j = A j i.

(** A ⪰ floor·I, for a positive floor. *)
Record definite (n : nat) (floor : R) (A : matrix) : Prop := {
  definite_floor : 0 < floor;
  definite_symmetric : symmetric A;
  definite_form : forall x, floor * dot n x x <= form n A x x }.

(** A + x xᵀ / w. *)
Definition add_outer (A : matrix) (x : vector) (w : R) : matrix := fun i j => A i j + x i * x j / w.

Definition scalar_matrix (c : R) : matrix := fun i j => if (i =? j)%nat then c else 0.

(** xᵀ A⁻¹ y. *)
Definition inverse_form (n : nat) (A : matrix) (x y : vector) : R := dot n x (solve n A y).

Definition trace (n : nat) (A : matrix) : R := sum n (fun i => A i i).

(** * Forms *)

Lemma form_commutes n A x y : symmetric A -> form n A x y = form n A y x.
Proof.
  intros mirror. unfold form. unfold dot at 2. rewrite (dot_of_sum n n x (fun j i => A i j * y j)).
  apply sum_equal. intros j _. rewrite (dot_commutes n (A j)).
  rewrite (dot_linear n x _ (y j) (A j) 0 x); [ring |]. intros i _. rewrite (mirror i j). ring.
Qed.

Lemma form_linear n A x (z : vector) a y b y' :
  (forall i, (i < n)%nat -> z i = a * y i + b * y' i) -> form n A x z = a * form n A x y + b * form n A x y'.
Proof. intros same. apply dot_linear. intros. now apply dot_linear. Qed.

Lemma row_add_outer n A x w i y : dot n (add_outer A x w i) y = dot n (A i) y + x i * dot n x y / w.
Proof.
  rewrite dot_commutes, (dot_linear n y _ 1 (A i) (x i / w) x), !(dot_commutes n y).
  - unfold Rdiv. ring.
  - intros. unfold add_outer, Rdiv. ring.
Qed.

Lemma form_add_outer n A x w y z : form n (add_outer A x w) y z = form n A y z + dot n y x * dot n x z / w.
Proof.
  unfold form. rewrite (dot_linear n y _ 1 (fun i => dot n (A i) z) (dot n x z / w) x).
  - unfold Rdiv. ring.
  - intros. rewrite row_add_outer. unfold Rdiv. ring.
Qed.

(** The form, with its last coordinate set apart. *)
Lemma form_step k A x : symmetric A ->
  form (S k) A x x = form k A x x + 2 * x k * dot k (A k) x + A k k * x k * x k.
Proof.
  intros mirror. unfold form. rewrite !dot_step.
  rewrite (dot_linear k x _ 1 (fun i => dot k (A i) x) (x k) (A k)), (dot_commutes k x (A k)); [ring |].
  intros. rewrite dot_step, (mirror i k). ring.
Qed.

Lemma form_equal n A x y : (forall i, (i < n)%nat -> x i = y i) -> form n A x x = form n A y y.
Proof.
  intros same. apply sum_equal. intros i inside. now rewrite same, (dot_equal n (A i) x y).
Qed.

Lemma form_nonnegative {n floor A} : definite n floor A -> forall x, 0 <= form n A x x.
Proof. intros [positive _ above] x. specialize (above x). pose proof (dot_square_nonnegative n x). nra. Qed.

Lemma form_cauchy_schwarz {n floor A} : definite n floor A ->
  forall x y, form n A x y * form n A x y <= form n A x x * form n A y y.
Proof.
  intros definite_A x y. pose proof (definite_symmetric _ _ _ definite_A) as mirror.
  apply discriminant; [apply (form_nonnegative definite_A) |]. intro t.
  set (z := fun i => t * x i + 1 * y i). pose proof (form_nonnegative definite_A z) as square.
  rewrite (form_linear n A z z t x 1 y), !(form_commutes n A z) in square by auto.
  rewrite !(form_linear n A _ z t x 1 y), (form_commutes n A y x) in square by auto. lra.
Qed.

Lemma definite_add_outer {n floor A} x w : definite n floor A -> 0 < w -> definite n floor (add_outer A x w).
Proof.
  intros [positive mirror above] heavy. split; auto.
  - intros i j. unfold add_outer. rewrite (mirror i j). unfold Rdiv. ring.
  - intro y. rewrite form_add_outer, (dot_commutes n x y). specialize (above y).
    assert (0 <= dot n y x * dot n y x / w) by (apply divide_nonnegative; nra). lra.
Qed.

(** * Multiples of the identity *)

Lemma row_scalar n c i y : dot n (scalar_matrix c i) y = if (i <? n)%nat then c * y i else 0.
Proof.
  induction n; [reflexivity |]. rewrite dot_step, IHn. unfold scalar_matrix.
  destruct (Nat.ltb_spec i n), (Nat.ltb_spec i (S n)), (Nat.eqb_spec i n); subst; try lia; ring.
Qed.

Lemma form_scalar n c x : form n (scalar_matrix c) x x = c * dot n x x.
Proof.
  unfold form. rewrite (dot_linear n x _ c x 0 x); [ring |].
  intros i inside. rewrite row_scalar. destruct (Nat.ltb_spec i n); [ring | lia].
Qed.

Lemma definite_scalar n c : 0 < c -> definite n c (scalar_matrix c).
Proof.
  split; auto; [intros i j; unfold scalar_matrix; now rewrite Nat.eqb_sym | intro; rewrite form_scalar; lra].
Qed.

Lemma determinant_diagonal n c : forall A,
  (forall i j, (i < n)%nat -> (j < n)%nat -> A i j = scalar_matrix c i j) -> determinant n A = c ^ n.
Proof.
  induction n; intros A same; simpl; auto. rewrite IHn.
  - rewrite same by lia. unfold scalar_matrix. now rewrite Nat.eqb_refl.
  - intros i j ? ?. unfold table, tabulate, eliminate. rewrite (same i j), (same i n) by lia. unfold scalar_matrix at 2.
    destruct (Nat.eqb_spec i n); [lia | unfold Rdiv; ring].
Qed.

(** * Elimination *)

Lemma determinant_step k A : determinant (S k) A = A k k * determinant k (eliminate k A).
Proof. reflexivity. Qed.

(** x, with c for its entry k. *)
Definition with_entry (x : vector) (k : nat) (c : R) : vector := fun i => if (i =? k)%nat then c else x i.

Lemma with_entry_at x k c : with_entry x k c k = c.
Proof. unfold with_entry. now rewrite Nat.eqb_refl. Qed.

Lemma with_entry_below x k c i : (i < k)%nat -> with_entry x k c i = x i.
Proof. unfold with_entry. destruct (Nat.eqb_spec i k); auto; lia. Qed.

Lemma dot_with_entry k y x c : dot (S k) y (with_entry x k c) = dot k y x + y k * c.
Proof. rewrite dot_step, with_entry_at. f_equal. apply dot_equal, with_entry_below. Qed.

Lemma definite_extended {k floor A} : definite (S k) floor A -> forall x c,
  floor * (dot k x x + c * c) <= form k A x x + 2 * c * dot k (A k) x + A k k * c * c.
Proof.
  intros [_ mirror above] x c. specialize (above (with_entry x k c)).
  rewrite dot_with_entry, dot_commutes, form_step, with_entry_at in above by auto.
  now rewrite (form_equal k A _ x), !(dot_equal k _ (with_entry x k c) x) in above by apply with_entry_below.
Qed.

Lemma pivot_positive {k floor A} : definite (S k) floor A -> 0 < A k k.
Proof.
  intros definite_A. pose proof (definite_extended definite_A (fun _ => 0) 1) as above. destruct definite_A.
  unfold form in above. rewrite !dot_zero, dot_commutes, dot_zero in above. lra.
Qed.

(** A step of elimination is a rank-one update, with a negative weight. *)
Lemma eliminate_as_outer {k floor A} : definite (S k) floor A -> eliminate k A = add_outer A (A k) (- A k k).
Proof.
  intros definite_A. pose proof (pivot_positive definite_A). extensionality i. extensionality j.
  unfold eliminate, add_outer. rewrite (definite_symmetric _ _ _ definite_A i k). field. lra.
Qed.

(** So the Schur complement is positive definite too, with the same floor. *)
Lemma definite_eliminate {k floor A} : definite (S k) floor A -> definite k floor (eliminate k A).
Proof.
  intros definite_A. pose proof (pivot_positive definite_A). pose proof (definite_floor _ _ _ definite_A).
  rewrite (eliminate_as_outer definite_A). split; auto.
  - intros i j. unfold add_outer. rewrite (definite_symmetric _ _ _ definite_A i j). field. lra.
  - intro x. set (c := - dot k (A k) x / A k k). pose proof (definite_extended definite_A x c).
    replace (form k _ x x) with (form k A x x + 2 * c * dot k (A k) x + A k k * c * c); [nra |].
    rewrite form_add_outer, (dot_commutes k x). unfold c. field. lra.
Qed.

(** The right side b, after coordinate k is eliminated. *)
Definition reduced (k : nat) (A : matrix) (b : vector) : vector := fun i => b i - A i k * b k / A k k.

Lemma solve_step k A b :
  solve (S k) A b = let z := solve k (eliminate k A) (reduced k A b) in
                    with_entry z k ((b k - dot k (A k) z) / A k k).
Proof. reflexivity. Qed.

(** [solve] inverts a positive definite matrix. *)
Theorem solve_correct {n floor} : forall {A}, definite n floor A ->
  forall b i, (i < n)%nat -> dot n (A i) (solve n A b) = b i.
Proof.
  induction n as [| k IH]; intros A definite_A b i inside; [lia |]. pose proof (pivot_positive definite_A).
  specialize (IH _ (definite_eliminate definite_A) (reduced k A b) i).
  rewrite solve_step. set (z := solve k _ _) in *. cbv zeta. rewrite dot_with_entry.
  destruct (Nat.eq_dec i k) as [-> | ?]; [field; lra |].
  rewrite (eliminate_as_outer definite_A), row_add_outer, (definite_symmetric _ _ _ definite_A k i) in IH.
  unfold reduced in IH.
  replace (b i) with (b i - A i k * b k / A k k + A i k * b k / A k k) by ring.
  rewrite <- IH by lia. field. lra.
Qed.

Lemma determinant_positive {n floor} : forall {A}, definite n floor A -> 0 < determinant n A.
Proof.
  induction n; intros A definite_A; [simpl; lra | rewrite determinant_step].
  apply Rmult_lt_0_compat; eauto using pivot_positive, definite_eliminate.
Qed.

(** * The inverse form *)

Section Inverse.
Context {n : nat} {floor : R} {A : matrix} (definite_A : definite n floor A).

Lemma form_solve x y : form n A x (solve n A y) = dot n x y.
Proof. apply dot_equal, (solve_correct definite_A). Qed.

Lemma inverse_form_as_form x y : inverse_form n A x y = form n A (solve n A x) (solve n A y).
Proof. rewrite form_commutes, form_solve by apply definite_A. apply dot_commutes. Qed.

Lemma inverse_form_commutes x y : inverse_form n A x y = inverse_form n A y x.
Proof. rewrite !inverse_form_as_form. apply form_commutes, definite_A. Qed.

Lemma inverse_form_nonnegative x : 0 <= inverse_form n A x x.
Proof. rewrite inverse_form_as_form. apply (form_nonnegative definite_A). Qed.

Lemma inverse_form_cauchy_schwarz x y :
  inverse_form n A x y * inverse_form n A x y <= inverse_form n A x x * inverse_form n A y y.
Proof. rewrite !inverse_form_as_form. apply (form_cauchy_schwarz definite_A). Qed.

(** abs ⟨x, e⟩ ≤ ‖x‖ in A⁻¹, times ‖e‖ in A. *)
Lemma dual_norms x e : Rabs (dot n x e) <= sqrt (inverse_form n A x x) * sqrt (form n A e e).
Proof.
  rewrite <- sqrt_mult by auto using inverse_form_nonnegative, (form_nonnegative definite_A). apply root_at_least.
  rewrite inverse_form_as_form, dot_commutes, <- form_solve.
  pose proof (form_cauchy_schwarz definite_A e (solve n A x)). split_extremes; lra.
Qed.

(** ‖y + cx‖² in A⁻¹. *)
Lemma inverse_form_expand (z : vector) y c x : (forall i, (i < n)%nat -> z i = y i + c * x i) ->
  inverse_form n A z z = inverse_form n A y y + 2 * c * inverse_form n A x y + c * c * inverse_form n A x x.
Proof.
  intros same.
  assert (linear : forall v, inverse_form n A z v = inverse_form n A y v + c * inverse_form n A x v).
  { intro v. unfold inverse_form.
    rewrite !(dot_commutes n _ (solve n A v)), (dot_linear n _ z 1 y c x); [ring |].
    intros. rewrite same by auto. ring. }
  rewrite linear, !(inverse_form_commutes _ z), !linear, (inverse_form_commutes y x). ring.
Qed.
End Inverse.

Lemma inverse_form_step {k floor A} x : definite (S k) floor A ->
  inverse_form (S k) A x x = x k * x k / A k k + inverse_form k (eliminate k A) (reduced k A x) (reduced k A x).
Proof.
  intros definite_A. pose proof (pivot_positive definite_A). unfold inverse_form. rewrite solve_step.
  set (z := solve k _ _). cbv zeta.
  rewrite dot_with_entry, !(dot_commutes k _ z), (dot_linear k z (reduced k A x) 1 x (- x k / A k k) (A k)).
  - field. lra.
  - intros. unfold reduced. rewrite (definite_symmetric _ _ _ definite_A i k). field. lra.
Qed.

(** * Rank-one updates *)

(** The matrix determinant lemma. *)
Theorem determinant_add_outer {n floor} : forall {A} x w, definite n floor A -> 0 < w ->
  determinant n (add_outer A x w) = determinant n A * (1 + inverse_form n A x x / w).
Proof.
  induction n as [| k IH]; intros A x w definite_A heavy; [cbn; field; lra |]. pose proof (pivot_positive definite_A).
  assert (0 <= x k * x k / A k k) by (apply divide_nonnegative; nra).
  rewrite (inverse_form_step x definite_A), !determinant_step.
  replace (eliminate k (add_outer A x w)) with
      (add_outer (eliminate k A) (reduced k A x) (w + x k * x k / A k k)).
  - rewrite IH by (auto using definite_eliminate; lra). unfold add_outer. field. nra.
  - extensionality i. extensionality j. unfold eliminate, add_outer, reduced.
    rewrite (definite_symmetric _ _ _ definite_A j k). field. nra.
Qed.

Section Update.
Context {n : nat} {floor : R} {A : matrix} (definite_A : definite n floor A) (x : vector) {w : R} (heavy : 0 < w).

(** The formula of Sherman and Morrison, as a form. *)
Theorem sherman_morrison y :
  inverse_form n (add_outer A x w) y y
  = inverse_form n A y y - inverse_form n A x y * inverse_form n A x y / (w + inverse_form n A x x).
Proof.
  pose proof (inverse_form_nonnegative definite_A x). set (z := solve n (add_outer A x w) y).
  assert (tested : forall v, inverse_form n A y v = dot n v z + inverse_form n A x v * dot n x z / w).
  { intro v. unfold inverse_form.
    rewrite (dot_commutes n y), <- (form_solve (definite_add_outer x w definite_A heavy)).
    fold z. rewrite form_add_outer, form_commutes, (form_solve definite_A) by apply definite_A.
    now rewrite (dot_commutes n z), (dot_commutes n _ x). }
  change (inverse_form n (add_outer A x w) y y) with (dot n y z).
  rewrite (tested y), (inverse_form_commutes definite_A x y), (tested x). field. lra.
Qed.

Lemma inverse_form_shrinks y : inverse_form n (add_outer A x w) y y <= inverse_form n A y y.
Proof.
  rewrite sherman_morrison. pose proof (inverse_form_nonnegative definite_A x).
  assert (0 <= inverse_form n A x y * inverse_form n A x y / (w + inverse_form n A x x))
    by (apply divide_nonnegative; nra). lra.
Qed.

(** Lemma H.6, for one update: a squared norm shrinks by no more than the determinant grows. *)
Lemma adjugate_form_grows y :
  determinant n A * inverse_form n A y y
  <= determinant n (add_outer A x w) * inverse_form n (add_outer A x w) y y.
Proof.
  rewrite sherman_morrison, (determinant_add_outer x w definite_A heavy), Rmult_assoc.
  apply Rmult_le_compat_l; [apply Rlt_le, (determinant_positive definite_A) |].
  pose proof (inverse_form_nonnegative definite_A x). pose proof (inverse_form_cauchy_schwarz definite_A x y).
  set (xx := inverse_form n A x x) in *. set (xy := inverse_form n A x y) in *.
  set (yy := inverse_form n A y y) in *.
  replace (_ * _) with (yy + (xx * yy - xy * xy) / w) by (field; lra).
  assert (0 <= (xx * yy - xy * xy) / w) by (apply divide_nonnegative; lra). lra.
Qed.
End Update.

Lemma trace_add_outer n A x w : trace n (add_outer A x w) = trace n A + dot n x x / w.
Proof. unfold trace, dot, add_outer, Rdiv. induction n; simpl; [| rewrite IHn]; ring. Qed.

(** The geometric mean of the pivots is at most the mean of the diagonal, in tangent form. *)
Lemma log_determinant_under_trace {n floor} m : 0 < m -> forall {A}, definite n floor A ->
  ln (determinant n A) <= INR n * (ln m - 1) + trace n A / m.
Proof.
  intros positive. induction n as [| k IH]; intros A definite_A; [cbn; rewrite ln_1; lra |].
  pose proof (pivot_positive definite_A) as pivot. specialize (IH _ (definite_eliminate definite_A)).
  rewrite determinant_step, ln_mult, S_INR by eauto using determinant_positive, definite_eliminate.
  assert (trace k (eliminate k A) / m <= trace k A / m).
  { apply Rmult_le_compat_r; [auto using Rlt_le, Rinv_0_lt_compat |]. apply sum_monotone. intros i _.
    unfold eliminate. rewrite (definite_symmetric _ _ _ definite_A i k).
    assert (0 <= A k i * A k i / A k k) by (apply divide_nonnegative; nra). lra. }
  pose proof (ln_tangent _ _ pivot positive). change (trace (S k) A) with (trace k A + A k k). lra.
Qed.
