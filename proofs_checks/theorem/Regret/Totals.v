(** The sums over a run that Appendix D uses, and how to compare them term by term. *)

From Levis Require Export Concentration.

(** Induction that starts after the first step, as the sums do. *)
Lemma after_first_step (claim : history -> Prop) :
  (forall a s', claim [(a, s')]) -> (forall h a s', h <> [] -> claim h -> claim ((a, s') :: h)) ->
  forall h, h <> [] -> claim h.
Proof.
  intros first next. induction h as [| [a s'] [| step h] IH]; intros; [tauto | auto |].
  apply next, IH; discriminate.
Qed.

Lemma total_add f g h : total (fun h a s' => f h a s' + g h a s') h = total f h + total g h.
Proof. induction h as [| [a s'] [| step h] IH]; [cbn; lra .. | rewrite !(total_step _ (_ :: _)) by easy; lra]. Qed.

Lemma total_scale c f h : total (fun h a s' => c * f h a s') h = c * total f h.
Proof.
  induction h as [| [a s'] [| step h] IH]; [cbn; lra .. | rewrite !(total_step _ (_ :: _)), IH by easy; ring].
Qed.

Lemma total_constant c h : 0 <= c -> total (fun _ _ _ => c) h <= c * INR (length h).
Proof.
  intros. induction h as [| [a s'] [| step h] IH]; [cbn; lra .. | rewrite total_step by easy].
  cbn [length] in *. rewrite S_INR. lra.
Qed.

Lemma total_nonnegative f h : (forall h a s', 0 <= f h a s') -> 0 <= total f h.
Proof.
  intros terms. induction h as [| [a s'] [| step h] IH]; [cbn; lra .. | rewrite total_step by easy].
  now apply Rplus_le_le_0_compat.
Qed.

Section Totals.
Context {Task : task} {Truth : truth} {Parameters : parameters} {Schedule : schedule} {Solver : solver}.
Context {Instance_ok : valid_instance} {Parameters_ok : valid_parameters}.

(** 1/t_j, the damping of the plan in force. *)
Definition damping (h : history) : R := / INR (plan_time (learner_after h)).

(** e_t, in the step with action a that follows h. *)
Definition bellman_error (h : history) (a : nat) : R :=
  cost (position h) a + expected (position h) a (value h) - value h (position h).

(** R_l, at a radius β. *)
Definition widths (beta : R) (l : nat) := total (fun h a _ => Rmin 1 (beta * step_uncertainty h a l)).

(** Σσ²_l, Σ max(σ²_l, 0), ΣE_l and Σ 1/t_j. *)
Definition upper_variances (l : nat) := total (fun h a _ => step_upper_variance h a l).
Definition positive_variances (l : nat) := total (fun h a _ => Rmax (step_upper_variance h a l) 0).
Definition errors (l : nat) := total (fun h a _ => step_error h a l).
Definition dampings := total (fun h _ _ => damping h).

Lemma widths_nonnegative beta l h : 0 <= beta -> 0 <= widths beta l h.
Proof.
  intros. apply total_nonnegative. intros. apply Rmin_glb, Rmult_le_pos, uncertainty_nonnegative; lra.
Qed.

Lemma total_cost_nonnegative h : possible h -> 0 <= total_cost h.
Proof.
  induction h as [| [a s'] h IH]; simpl; [lra |]. intros (reached & is_action & _).
  pose proof (cost_range _ _ (position_is_state reached) is_action). specialize (IH reached). lra.
Qed.

Lemma episodes_step h step : INR (episodes (step :: h)) = INR (episodes h) + begins h /\ 0 <= begins h.
Proof.
  destruct h as [| [a s] past]; cbn [begins episodes finished]; [simpl; lra |].
  destruct (s =? goal)%nat; rewrite !S_INR; lra.
Qed.

(** With the paper's one start, the regret is (3.1) as printed. *)
Theorem regret_with_one_start s h : (forall h, initial h = s) ->
  regret h = total_cost h - INR (episodes h) * optimal_value s.
Proof.
  intros same. unfold regret. f_equal. induction h as [| step h IH]; [simpl; lra |].
  destruct (episodes_step h step) as [-> _]. cbn [optimal_cost]. rewrite IH.
  destruct h as [| [a s'] past]; cbn [begins position]; [| destruct (s' =? goal)%nat]; rewrite ?same; lra.
Qed.

(** Each episode is credited with at most B*. *)
Lemma optimal_cost_under h : possible h -> optimal_cost h <= INR (episodes h) * max_value.
Proof.
  induction h as [| [a s'] h IH]; [simpl; lra |]. intros (reached & _). specialize (IH reached).
  destruct (episodes_step h (a, s')) as [-> ?]. cbn [optimal_cost].
  assert (optimal_value (position h) <= max_value) by now apply largest_over, position_is_state. nra.
Qed.

(** * The damping *)

Lemma damping_facts h : h <> [] ->
  0 < damping h <= 1 /\ 1 <= INR (length h) * damping h /\ (INR (length h) + 1) * damping h <= 2.
Proof.
  intros [early late]%plan_time_range. unfold damping. set (last := plan_time _) in *.
  assert (1 <= INR last) by (apply count_at_least_one; lia). apply le_INR in early, late.
  rewrite S_INR, mult_INR in late. change (INR 2) with 2 in late.
  assert (INR last * / INR last = 1) by (apply Rinv_r; lra). assert (0 < / INR last) by nra. nra.
Qed.

(** Lemma D.3, `damping-sum`: a plan made at t_j lasts at most t_j steps. *)
Theorem damping_sum h : h <> [] -> dampings h <= plan_count h.
Proof.
  intro started. enough (dampings h <= plan_count h - 2 + INR (length h) * damping h)
    by (pose proof (damping_facts h started); lra).
  unfold dampings. revert h started. refine (after_first_step _ _ _); [intros a s' | intros h a s' started IH].
  - pose proof (damping_facts [(a, s')] ltac:(easy)). rewrite first_step_plans. cbn [total]. lra.
  - pose proof (damping_facts ((a, s') :: h) ltac:(easy)). pose proof (damping_facts h started).
    rewrite total_step by auto. destruct (step_cases h (a, s')); [lra |].
    replace (damping ((a, s') :: h)) with (damping h) by (unfold damping; now rewrite same_time).
    cbn [length]. rewrite S_INR. lra.
Qed.

(** * Runs on which G holds *)

(** A possible run of at least one step, with θ* in every ellipsoid all along. *)
Inductive good_run : history -> Prop :=
  | first_step a s' (now : possible [(a, s')]) (inside : contained [(a, s')]) : good_run [(a, s')]
  | next_step h a s' (before : good_run h) (now : possible ((a, s') :: h)) (inside : contained ((a, s') :: h)) :
      good_run ((a, s') :: h).

Lemma good_run_intro h : h <> [] -> possible h -> always contained h -> good_run h.
Proof.
  intro started. revert h started. refine (after_first_step _ _ _); [intros a s' | intros h a s' started IH];
    intros reached [inside before]; constructor; auto.
  apply IH; [apply reached | auto].
Qed.

Lemma good_started {h} : good_run h -> h <> [].
Proof. now destruct 1. Qed.

Lemma good_possible {h} : good_run h -> possible h.
Proof. now destruct 1. Qed.

Lemma good_contained {h} : good_run h -> contained h.
Proof. now destruct 1. Qed.

Context {Schedule_ok : valid_schedule}.

(** To compare two sums, compare their terms at each step of the run. *)
Lemma total_monotone f g h : good_run h ->
  (forall past a s', good_run past -> possible ((a, s') :: past) -> home_radius past <= radius_after h ->
     f past a s' <= g past a s') ->
  total f h <= total g h.
Proof.
  induction 1 as [| h a s' before IH now]; intros terms; [cbn; lra |].
  rewrite !total_step by apply (good_started before). pose proof (radius_never_decreases h (a, s')).
  apply Rplus_le_compat; [apply IH; intros |]; apply terms; auto; lra.
Qed.

End Totals.
