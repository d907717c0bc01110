; OneThirdRule, every n: the good phases before a `later` establish its `between`.
; That holds if this file is unsat.
(set-logic QF_UFLIA)
; Proc is the n processes. A function that is not explained here is part of a state or a choice
; of the network. witness_* names a process that exists, member_* the process that a lemma
; gives, and count_* a size as a function of all that its set depends on.
; (size_28) counts the p0 with (heard_exchange_27 p0)
; (size_29 p0) counts the p1 with (and (heard_exchange_27 p1) (= (x_3 p0) (x_3 p1)))
; (best_30) is a p0 with (heard_exchange_27 p0), if there is one; as p1 it has (and (<= (size_29 p0) (size_29 p1)) (or (> (size_29 p1) (size_29 p0)) (<= (x_3 p1) (x_3 p0)))) for each such p0
; (x_after_exchange_35 p0) is (ite (<= (* 3 size_28) (* 2 n)) (x_3 p0) (x_3 best_30))
; (some_38) says that some p0 has (not (= (x_after_exchange_35 p0) (x_after_exchange_35 culprit_7)))
(declare-sort Proc 0)
(declare-fun n () Int)
; The premises and the negated conclusion.
(declare-fun phase_2 () Int)
(declare-fun size_28 () Int)
(declare-fun some_38 () Bool)
(assert (<= 1 n))
(assert (<= 1 phase_2))
(assert true)
(assert (> (* 3 size_28) (* 2 n)))
(assert some_38)
; Instances of the meanings above.
(declare-fun culprit_7 () Proc)
(declare-fun best_30 () Proc)
(declare-fun x_3 (Proc) Int)
(declare-fun t201 () Int)
(assert (= t201 (x_3 best_30)))
(declare-fun x_after_exchange_35 (Proc) Int)
(declare-fun t236 () Int)
(assert (= t236 (x_after_exchange_35 culprit_7)))
(declare-fun witness_42 () Proc)
(declare-fun t256 () Int)
(assert (= t256 (x_after_exchange_35 witness_42)))
(declare-fun t261 () Int)
(assert (= t261 (x_3 witness_42)))
(declare-fun t264 () Int)
(assert (= t264 (x_3 culprit_7)))
(assert (or (not some_38) (not (= t236 t256))))
(assert (= t256 (ite (<= (* 3 size_28) (* 2 n)) t261 t201)))
(assert (= t236 (ite (<= (* 3 size_28) (* 2 n)) t264 t201)))
(check-sat)
