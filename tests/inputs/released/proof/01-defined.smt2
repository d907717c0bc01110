; OneThirdRule, every n: no phase meets an undefined expression.
; That holds if this file is unsat.
(set-logic QF_UFLIA)
; Proc is the n processes. A function that is not explained here is part of a state or a choice
; of the network. witness_* names a process that exists, member_* the process that a lemma
; gives, and count_* a size as a function of all that its set depends on.
; (size_10 p0) counts the p1 with (heard_exchange_9 p0 p1)
; (some_13 p0) says that some p1 has (heard_exchange_9 p0 p1)
(declare-sort Proc 0)
(declare-fun n () Int)
; The premises and the negated conclusion.
(declare-fun phase_2 () Int)
(declare-fun culprit_7 () Proc)
(declare-fun size_10 (Proc) Int)
(declare-fun t80 () Int)
(assert (= t80 (size_10 culprit_7)))
(declare-fun some_13 (Proc) Bool)
(declare-fun t84 () Bool)
(assert (= t84 (some_13 culprit_7)))
(assert (<= 1 n))
(assert (<= 1 phase_2))
(assert true)
(assert (and (> (* 3 t80) (* 2 n)) (not t84)))
; Instances of the meanings above.
(declare-fun member_43 () Proc)
(declare-fun heard_exchange_9 (Proc Proc) Bool)
(declare-fun t262 () Bool)
(assert (= t262 (heard_exchange_9 culprit_7 member_43)))
(assert (or (not t262) t84))
; Counting lemmas: k sets with more than j*n members in all have one in over j of them.
(assert (or (<= t80 0) t262))
(check-sat)
