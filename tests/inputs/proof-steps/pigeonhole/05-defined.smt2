; KSetAgreement, every n: no phase meets an undefined expression.
; That holds if this file is unsat.
(set-logic QF_UFLIA)
; Proc is the n processes. A function that is not explained here is part of a state or a choice
; of the network. witness_* names a process that exists, member_* the process that a lemma
; gives, and count_* a size as a function of all that its set depends on.
; (size_11 p0) counts the p1 with (heard_share_10 p0 p1)
; (some_13 p0) says that some p1 has (heard_share_10 p0 p1)
(declare-sort Proc 0)
(declare-fun n () Int)
; Counting lemmas, witnesses and instances.
(declare-fun culprit_8 () Proc)
(declare-fun size_11 (Proc) Int)
(declare-fun t61 () Int)
(assert (= t61 (size_11 culprit_8)))
(declare-fun some_13 (Proc) Bool)
(declare-fun t64 () Bool)
(assert (= t64 (some_13 culprit_8)))
(declare-fun member_19 () Proc)
(declare-fun heard_share_10 (Proc Proc) Bool)
(declare-fun t69 () Bool)
(assert (= t69 (heard_share_10 culprit_8 member_19)))
(assert (or (<= t61 0) t69))
(assert (or (not t69) t64))
; Ranges, and equal sizes for equal sets.
(assert (and (<= 0 t61) (<= t61 n)))
; The premises, and last the negated goal.
(declare-fun k_0 () Int)
(declare-fun phase_3 () Int)
(declare-fun decided_4 (Proc) Bool)
(declare-fun t59 () Bool)
(assert (= t59 (decided_4 culprit_8)))
(assert (and (<= 1 n) (<= 1 k_0) (<= k_0 n)))
(assert (<= 1 phase_3))
(assert (and (not t59) (> t61 (+ n (* (- 1) k_0))) (not t64)))
(check-sat)
