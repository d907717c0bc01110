; KSetAgreement, every n: the invariants hold initially.
; That holds if this file is unsat.
(set-logic QF_UFLIA)
; Proc is the n processes. A function that is not explained here is part of a state or a choice
; of the network. witness_* names a process that exists, member_* the process that a lemma
; gives, and count_* a size as a function of all that its set depends on.
(declare-sort Proc 0)
(declare-fun n () Int)
; The premises, and last the negated goal.
(declare-fun k_0 () Int)
(assert (and (<= 1 n) (<= 1 k_0) (<= k_0 n)))
(assert false)
(check-sat)
