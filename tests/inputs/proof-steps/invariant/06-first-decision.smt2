; LeaderlessMRU, every n: an invariant at the end of a phase, which is assumed here as the base and step files prove it, on the way to this: the first phase that decides v decides nothing else and locks v.
; That holds if this file is unsat.
(set-logic QF_UFLIA)
; Proc is the n processes. A function that is not explained here is part of a state or a choice
; of the network. witness_* names a process that exists, member_* the process that a lemma
; gives, and count_* a size as a function of all that its set depends on.
; (size_17 p0) counts the p1 with (heard_find_safe_14 p0 p1)
; (some_18 p0) says that some p1 has (heard_find_safe_14 p0 p1)
; (best_19 p0) is a p1 with (heard_find_safe_14 p0 p1), if there is one; as p2 it has (<= (prop_3 p2) (prop_3 p1)) for each such p1
; (best_20 p0) is a p1 with (heard_find_safe_14 p0 p1), if there is one; as p2 it has (<= (mru_phase_6 p1) (mru_phase_6 p2)) for each such p1
; (m_21 p0) is a p1 with (and (heard_find_safe_14 p0 p1) (> (mru_phase_6 (best_20 p0)) 0) (= (mru_phase_6 p1) (mru_phase_6 (best_20 p0)))), if there is one
; (qualifies_22 p0 p1) is (and (heard_find_safe_14 p0 p1) (> (mru_phase_6 (best_20 p0)) 0) (= (mru_phase_6 p1) (mru_phase_6 (best_20 p0))))
; (cand_23 p0) is (ite (qualifies_22 p0 (m_21 p0)) (mru_vote_4 (m_21 p0)) (ite (some_18 p0) (prop_3 (best_19 p0)) (prop_3 p0)))
; (cand_24 p0) is (and (or (not (qualifies_22 p0 (m_21 p0))) (has_mru_vote_5 (m_21 p0))) (> (size_17 p0) (div n 2)))
; (size_27 p0 p1) counts the p2 with (and (heard_vote_agreement_15 p0 p2) (cand_24 p2) (= (cand_24 p1) (cand_24 p2)) (or (not (cand_24 p2)) (not (cand_24 p1)) (= (cand_23 p1) (cand_23 p2))))
; (m_28 p0) is a p1 with (and (heard_vote_agreement_15 p0 p1) (cand_24 p1) (> (size_27 p0 p1) (div n 2))), if there is one
; (qualifies_29 p0 p1) is (and (heard_vote_agreement_15 p0 p1) (cand_24 p1) (> (size_27 p0 p1) (div n 2)))
; (mru_vote_after_vote_agreement_30 p0) is (ite (qualifies_29 p0 (m_28 p0)) (cand_24 (m_28 p0)) (has_mru_vote_5 p0))
; (mru_vote_after_vote_agreement_31 p0) is (ite (qualifies_29 p0 (m_28 p0)) (cand_23 (m_28 p0)) (mru_vote_4 p0))
; (mru_phase_after_vote_agreement_32 p0) is (ite (qualifies_29 p0 (m_28 p0)) phase_2 (mru_phase_6 p0))
; (size_33 p0 p1) counts the p2 with (and (heard_voting_16 p0 p2) (= phase_2 (mru_phase_after_vote_agreement_32 p2)) (= (mru_vote_after_vote_agreement_30 p1) (mru_vote_after_vote_agreement_30 p2)) (or (not (mru_vote_after_vote_agreement_30 p2)) (not (mru_vote_after_vote_agreement_30 p1)) (= (mru_vote_after_vote_agreement_31 p1) (mru_vote_after_vote_agreement_31 p2))))
; (m_34 p0) is a p1 with (and (heard_voting_16 p0 p1) (= phase_2 (mru_phase_after_vote_agreement_32 p1)) (> (size_33 p0 p1) (div n 2))), if there is one
; (qualifies_35 p0 p1) is (and (heard_voting_16 p0 p1) (= phase_2 (mru_phase_after_vote_agreement_32 p1)) (> (size_33 p0 p1) (div n 2)))
; (some_39) says that some p0 has (has_decision_10 p0)
; (some_40) says that some p0 has (> (mru_phase_6 p0) (+ phase_2 (- 1)))
; (some_43) says that some p0 has (and (= phase_2 (mru_phase_after_vote_agreement_32 p0)) (or (not (mru_vote_after_vote_agreement_30 p0)) (not (= v_11 (mru_vote_after_vote_agreement_31 p0)))))
; (some_44) says that some p0 has (> (mru_phase_after_vote_agreement_32 p0) phase_2)
(declare-sort Proc 0)
(declare-fun n () Int)
; Counting lemmas, witnesses and instances.
(declare-fun some_44 () Bool)
(assert (not some_44))
; The premises, and last the negated goal.
(declare-fun phase_2 () Int)
(declare-fun v_11 () Int)
(declare-fun decider_13 () Proc)
(declare-fun some_39 () Bool)
(declare-fun m_34 (Proc) Proc)
(declare-fun t164 () Proc)
(assert (= t164 (m_34 decider_13)))
(declare-fun qualifies_35 (Proc Proc) Bool)
(declare-fun t165 () Bool)
(assert (= t165 (qualifies_35 decider_13 t164)))
(declare-fun mru_vote_after_vote_agreement_31 (Proc) Int)
(declare-fun t166 () Int)
(assert (= t166 (mru_vote_after_vote_agreement_31 t164)))
(declare-fun some_40 () Bool)
(declare-fun some_43 () Bool)
(assert (<= 1 n))
(assert (<= 1 phase_2))
(assert (not some_39))
(assert (not some_39))
(assert (and t165 (= v_11 t166)))
(assert (not some_40))
(assert (not some_43))
(assert some_44)
(check-sat)
