(** LEVIS++ with the empirical radius of [EmpiricalSpec.v]: containment under the cap, and hence Theorems 5.1
    and 5.3, under the hypotheses of [Main.v] and with probability 1 − 3Lδ.

    The bound after T steps reads the radius of the run. The bounds for K episodes read only its cap, since we
    have no Õ(√d) bound on β alone. *)

From Levis Require Export EmpiricalConfidence Likely Perturbation.

Section Containment.
Context {Task : task} {Truth : truth} {Parameters : parameters} {Solver : solver}.
Context {Instance_ok : valid_instance} {Parameters_ok : valid_parameters}.
Local Existing Instance empirical.
Local Existing Instance empirical_is_valid.

(** θ* is within the smaller of two radii if it is within both. *)
Lemma within_both h : possible h -> within_own_radius h -> sufficiently_near h -> contained h.
Proof.
  intros reached within%own_radius_suffices near l is_level. apply Rmin_glb; [now apply within |].
  apply (Rle_trans _ _ _ (near l is_level)), Rle_trans with (proved_radius (length h)).
  - now apply sufficient_radius_monotone, information_bound.
  - apply proved_radius_monotone. lia.
Qed.

(** `empirical-containment`. Each of the two radii fails with probability at most Lδ. The cap's proof needs
    θ* to have been within the radius that HOME read, which holds by induction. *)
Theorem empirical_containment n :
  1 - 2 * INR levels * failure_probability <= probability (Schedule := empirical) n (always contained).
Proof.
  pose proof (own_radius_is_likely n). pose proof (nearness_is_likely n).
  eapply Rle_trans;
    [| apply (probability_of_both n (always within_own_radius)
                                    (always (fun h => earlier contained h -> sufficiently_near h)))]; [lra |].
  induction h as [| [a s'] h IH]; intros reached [within within_before] [near near_before].
  - split; [apply within_both |]; simpl in *; auto.
  - specialize (IH (proj1 reached) within_before near_before). split; auto using within_both.
Qed.

(** So whatever follows from G and F is likely. *)
Lemma likely_when_empirical (claim : history -> Prop) n :
  (forall h, possible h -> always contained h -> concentrated h -> claim h) ->
  1 - 3 * INR levels * failure_probability <= probability n (always claim).
Proof. intros follows. pose proof (consequence_is_likely claim n _ (empirical_containment n) follows). lra. Qed.

(** The cap keeps the rate in d. *)
Lemma empirical_grows_slowly : radius_grows_like proved_factor.
Proof.
  split; [apply proved_factor_large |]. intros [| step h] _ ?; [tauto |].
  apply (Rle_trans _ _ _ (Rmin_r _ _)), proved_radius_grows. simpl. lia.
Qed.

End Containment.

Section PositiveCosts.
Context {Task : task} {Truth : truth} {Parameters : parameters} {Solver : solver}.
Context {Instance_ok : valid_instance} {Parameters_ok : valid_parameters} {Solver_ok : valid_solver}.
Local Existing Instance empirical_is_valid.

Local Notation chance := (probability (Schedule := empirical)).

(** The bound after T steps, which `regret-bound` checks on a run. *)
Theorem empirical_running_regret_bound n :
  1 - 3 * INR levels * failure_probability <= chance n (always (regret_is_bounded (Schedule := empirical))).
Proof. apply likely_when_empirical, regret_on_good_events. Qed.

Variable K : nat.
Hypothesis some_episode : (0 < K)%nat.
Hypothesis costs_are_positive : 0 < least_cost.
Hypothesis losses_are_small : 4 * step_loss <= least_cost.

(** Theorem 5.1. *)
Theorem empirical_regret_bound n :
  1 - 3 * INR levels * failure_probability <= chance n (always (episodes_are_bounded proved_factor K)).
Proof.
  apply likely_when_empirical. intro h. now apply episodes_on_good_events; [apply empirical_grows_slowly | ..].
Qed.

(** So the K episodes end. *)
Corollary empirical_episodes_end n : step_bound proved_factor K < INR n ->
  1 - 3 * INR levels * failure_probability <= chance n (fun h => (K <= finished h)%nat).
Proof.
  intros late. apply (Rle_trans _ _ _ (empirical_regret_bound n)), finished_in_time with (2 := late).
  now intros h bounded few%bounded.
Qed.

End PositiveCosts.

Section ZeroCosts.
Context {Task : task} {Truth : truth} {Parameters : parameters} {Solver : solver}.
Context {Instance_ok : valid_instance} {Parameters_ok : valid_parameters}.

(** Theorem 5.3, at any ρ. *)
Theorem empirical_perturbed_regret_bound rho K n :
  0 < rho -> (0 < K)%nat -> valid_solver (Task := perturbed rho) -> 4 * perturbed_loss rho <= rho ->
  1 - 3 * INR levels * failure_probability
  <= probability (Task := perturbed rho) (Schedule := empirical (Task := perturbed rho)) n
       (always (perturbed_episodes_are_bounded proved_factor rho K)).
Proof.
  intros positive some_episode Solver_ok small.
  pose proof (perturbed_is_valid rho (Rlt_le _ _ positive)). pose proof (perturbed_parameters rho).
  pose proof (empirical_is_valid (Task := perturbed rho)).
  apply (likely_when_empirical (Task := perturbed rho)). intros h reached event_G event_F.
  apply (perturbed_episodes_on_good_events rho positive (Schedule := empirical (Task := perturbed rho))); auto.
  apply (empirical_grows_slowly (Task := perturbed rho)).
Qed.

End ZeroCosts.
