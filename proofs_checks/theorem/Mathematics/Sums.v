(** Finite sums, extremes, dot products and means. *)

From Levis Require Export Numbers.

(** * Finite sums *)

Lemma sum_monotone n f g : (forall i, (i < n)%nat -> f i <= g i) -> sum n f <= sum n g.
Proof. induction n; simpl; intros; [lra | apply Rplus_le_compat; auto]. Qed.

Lemma sum_equal n f g : (forall i, (i < n)%nat -> f i = g i) -> sum n f = sum n g.
Proof. induction n; simpl; intros; [lra | f_equal; auto]. Qed.

Lemma sum_constant n c : sum n (fun _ => c) = INR n * c.
Proof. induction n; [simpl; ring | rewrite S_INR; simpl; lra]. Qed.

Lemma sum_nonnegative n f : (forall i, (i < n)%nat -> 0 <= f i) -> 0 <= sum n f.
Proof. induction n; simpl; intros; [lra | apply Rplus_le_le_0_compat; auto]. Qed.

Lemma sum_add n f g : sum n (fun i => f i + g i) = sum n f + sum n g.
Proof. induction n; simpl; lra. Qed.

Lemma sum_scale n c f : sum n (fun i => c * f i) = c * sum n f.
Proof. induction n; simpl; [| rewrite IHn]; ring. Qed.

Lemma sum_swap n m (f : matrix) : sum n (fun i => sum m (f i)) = sum m (fun j => sum n (fun i => f i j)).
Proof. induction n; simpl; [rewrite sum_constant; ring | now rewrite sum_add, IHn]. Qed.

Lemma term_under_sum n f k : (forall i, (i < n)%nat -> 0 <= f i) -> (k < n)%nat -> f k <= sum n f.
Proof.
  induction n; simpl; intros nonnegative inside; [lia |].
  assert (0 <= sum n f) by auto using sum_nonnegative. assert (0 <= f n) by auto.
  destruct (Nat.eq_dec k n) as [-> |]; [lra |]. assert (f k <= sum n f) by (apply IHn; auto; lia). lra.
Qed.

Lemma sum_absolute n f : Rabs (sum n f) <= sum n (fun i => Rabs (f i)).
Proof. induction n; simpl; [rewrite Rabs_R0 | pose proof (Rabs_triang (sum n f) (f n))]; lra. Qed.

(** * The least and the largest *)

Lemma least_under n f i : (i < n)%nat -> least n f <= f i.
Proof.
  induction n; simpl; intros; [lia |]. destruct (Nat.eq_dec i n) as [-> |]; [apply Rmin_r |].
  eapply Rle_trans; [apply Rmin_l | apply IHn; lia].
Qed.

Lemma least_attained n f : (0 < n)%nat -> exists i, (i < n)%nat /\ least n f = f i.
Proof.
  induction n as [| [| n] IH]; intros; [lia | exists O; split; [lia | simpl; split_extremes; lra] |].
  destruct IH as (i & inside & value); [lia |].
  change (least (S (S n)) f) with (Rmin (least (S n) f) (f (S n))).
  apply Rmin_case; [exists i | exists (S n)]; auto.
Qed.

Lemma largest_over n f i : (i < n)%nat -> f i <= largest n f.
Proof. intros inside%(least_under n (fun i => - f i)). unfold largest. lra. Qed.

Lemma largest_attained n f : (0 < n)%nat -> exists i, (i < n)%nat /\ largest n f = f i.
Proof.
  intros (i & inside & value)%(least_attained n (fun i => - f i)). exists i. unfold largest. split; [auto | lra].
Qed.

(** * Dot products *)

Lemma dot_commutes n x y : dot n x y = dot n y x.
Proof. apply sum_equal. intros. ring. Qed.

Lemma dot_equal n x y z : (forall i, (i < n)%nat -> y i = z i) -> dot n x y = dot n x z.
Proof. intros same. apply sum_equal. intros. now rewrite same. Qed.

Lemma dot_step k x y : dot (S k) x y = dot k x y + x k * y k.
Proof. reflexivity. Qed.

Lemma dot_zero n x : dot n x (fun _ => 0) = 0.
Proof. unfold dot. induction n; simpl; lra. Qed.

(** Linearity, in a form that spares us from rewriting under a binder. *)
Lemma dot_linear n x (z : vector) a y b y' :
  (forall i, (i < n)%nat -> z i = a * y i + b * y' i) -> dot n x z = a * dot n x y + b * dot n x y'.
Proof.
  intros same. unfold dot. rewrite <- !sum_scale, <- sum_add.
  apply sum_equal. intros. rewrite same by auto. ring.
Qed.

Lemma dot_scale n x c y : dot n x (fun i => c * y i) = c * dot n x y.
Proof. rewrite (dot_linear n x _ c y 0 y); intros; ring. Qed.

Lemma dot_square_nonnegative n x : 0 <= dot n x x.
Proof. apply sum_nonnegative. intros. nra. Qed.

Lemma dot_of_sum n m x (f : matrix) :
  dot n x (fun i => sum m (fun j => f j i)) = sum m (fun j => dot n x (f j)).
Proof. unfold dot. rewrite sum_swap. apply sum_equal. intros. now rewrite sum_scale. Qed.

Lemma dot_cauchy_schwarz n x y : dot n x y <= norm n x * norm n y.
Proof.
  unfold norm. rewrite <- sqrt_mult by apply dot_square_nonnegative.
  apply root_at_least, discriminant; [apply dot_square_nonnegative |]. intro t.
  replace (_ + _ + _) with (dot n (fun i => y i + t * x i) (fun i => y i + t * x i)).
  - apply dot_square_nonnegative.
  - unfold dot. induction n; simpl; [| rewrite IHn]; ring.
Qed.

(** * Means: dot products with a distribution *)

Section Means.
Variables (n : nat) (p : vector).
Hypothesis is_distribution : distribution n p.

Lemma mean_monotone_on_support f g :
  (forall i, (i < n)%nat -> 0 < p i -> f i <= g i) -> dot n p f <= dot n p g.
Proof.
  intros under. apply sum_monotone. intros i inside.
  destruct (proj1 is_distribution i inside) as [positive | <-]; [specialize (under i inside positive) |]; nra.
Qed.

Lemma mean_monotone f g : (forall i, (i < n)%nat -> f i <= g i) -> dot n p f <= dot n p g.
Proof. auto using mean_monotone_on_support. Qed.

Lemma mean_constant c : dot n p (fun _ => c) = c.
Proof.
  rewrite dot_commutes. unfold dot. rewrite sum_scale, (proj2 is_distribution). ring.
Qed.

Lemma mean_affine (f : vector) c a g b g' :
  (forall i, (i < n)%nat -> f i = c + a * g i + b * g' i) -> dot n p f = c + a * dot n p g + b * dot n p g'.
Proof.
  intros same. rewrite (dot_linear n p f 1 (fun _ => c) 1 (fun i => a * g i + b * g' i)).
  - rewrite mean_constant, (dot_linear n p _ a g b g') by auto. ring.
  - intros. rewrite same by auto. ring.
Qed.

Lemma mean_between low high f : (forall i, (i < n)%nat -> low <= f i <= high) -> low <= dot n p f <= high.
Proof.
  intros between. rewrite <- (mean_constant low), <- (mean_constant high).
  split; apply mean_monotone; apply between.
Qed.

Lemma mean_shifted f g c : (forall i, (i < n)%nat -> f i <= g i + c) -> dot n p f <= dot n p g + c.
Proof.
  intros under. eapply Rle_trans; [apply mean_monotone, under |].
  rewrite (mean_affine _ c 1 g 0 g); intros; lra.
Qed.

(** If exp (F − shift) lies under a parabola in a centred noise, the variance bounds the mean of exp F. *)
Lemma mean_of_exp (F noise : vector) shift a b :
  dot n p noise = 0 ->
  (forall i, (i < n)%nat -> exp (F i - shift) <= 1 + a * noise i + b * noise i ^ 2) ->
  dot n p (fun i => exp (F i)) <= exp (shift + b * dot n p (fun i => noise i ^ 2)).
Proof.
  intros centred under. pose proof (exp_pos shift).
  apply Rle_trans with (dot n p (fun i => exp shift * (1 + a * noise i + b * noise i ^ 2))).
  - apply mean_monotone. intros i inside. replace (F i) with (shift + (F i - shift)) by ring.
    rewrite exp_plus. apply Rmult_le_compat_l; auto; lra.
  - rewrite (mean_affine _ (exp shift) (exp shift * a) noise (exp shift * b) (fun i => noise i ^ 2))
      by (intros; ring).
    rewrite centred, exp_plus. pose proof (exp_ineq1_le (b * dot n p (fun i => noise i ^ 2))). nra.
Qed.
End Means.
