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
; Counting lemmas, witnesses and instances.
(declare-fun culprit_7 () Proc)
(declare-fun size_10 (Proc) Int)
(declare-fun t80 () Int)
(assert (= t80 (size_10 culprit_7)))
(declare-fun some_13 (Proc) Bool)
(declare-fun t84 () Bool)
(assert (= t84 (some_13 culprit_7)))
(declare-fun member_20 () Proc)
(declare-fun heard_exchange_9 (Proc Proc) Bool)
(declare-fun t89 () Bool)
(assert (= t89 (heard_exchange_9 culprit_7 member_20)))
(assert (or (<= t80 0) t89))
(assert (or (not t89) t84))
; Ranges, and equal sizes for equal sets.
(assert (and (<= 0 t80) (<= t80 n)))
; The premises, and last the negated goal.
(declare-fun phase_2 () Int)
(assert (<= 1 n))
(assert (<= 1 phase_2))
(assert (and (> (* 3 t80) (* 2 n)) (not t84)))
(check-sat)
