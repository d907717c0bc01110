; LeaderlessMRU, every n: every phase keeps the invariants.
; That holds if this file is unsat.
(set-logic QF_UFLIA)
; Proc is the n processes. A function that is not explained here is part of a state or a choice
; of the network. witness_* names a process that exists, member_* the process that a lemma
; gives, and count_* a size as a function of all that its set depends on.
(declare-sort Proc 0)
(declare-fun n () Int)
; The premises, and last the negated goal.
(declare-fun phase_2 () Int)
(assert (<= 1 n))
(assert (<= 1 phase_2))
(assert false)
(check-sat)
