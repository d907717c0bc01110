; LeaderlessMRU, every n: every phase keeps the invariants.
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
; (mru_phase_after_vote_agreement_32 p0) is (ite (qualifies_29 p0 (m_28 p0)) phase_2 (mru_phase_6 p0))
; (some_39) says that some p0 has (> (mru_phase_6 p0) (+ phase_2 (- 1)))
(declare-sort Proc 0)
(declare-fun n () Int)
; Counting lemmas, witnesses and instances.
(declare-fun phase_2 () Int)
(declare-fun culprit_12 () Proc)
(declare-fun some_39 () Bool)
(declare-fun mru_phase_after_vote_agreement_32 (Proc) Int)
(declare-fun t167 () Int)
(assert (= t167 (mru_phase_after_vote_agreement_32 culprit_12)))
(declare-fun m_28 (Proc) Proc)
(declare-fun t171 () Proc)
(assert (= t171 (m_28 culprit_12)))
(declare-fun qualifies_29 (Proc Proc) Bool)
(declare-fun t172 () Bool)
(assert (= t172 (qualifies_29 culprit_12 t171)))
(declare-fun mru_phase_6 (Proc) Int)
(declare-fun t173 () Int)
(assert (= t173 (mru_phase_6 culprit_12)))
(assert (= t167 (ite t172 phase_2 t173)))
(assert (or (<= t173 (+ phase_2 (- 1))) some_39))
; The premises, and last the negated goal.
(assert (<= 1 n))
(assert (<= 1 phase_2))
(assert (not some_39))
(assert (> t167 phase_2))
(check-sat)
