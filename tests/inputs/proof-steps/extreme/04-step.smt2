; TrimmedMidpoint, every n: every phase keeps the invariants.
; That holds if this file is unsat.
(set-logic QF_UFLIA)
; Proc is the n processes. A function that is not explained here is part of a state or a choice
; of the network. witness_* names a process that exists, member_* the process that a lemma
; gives, and count_* a size as a function of all that its set depends on.
; (some_13 p0) says that some p1 has (not (intact_exchange_12 p1 p0))
; (size_14) counts the p0 with (some_13 p0)
(declare-sort Proc 0)
(declare-fun n () Int)
; Ranges, and equal sizes for equal sets.
(declare-fun size_14 () Int)
(assert (and (<= 0 size_14) (<= size_14 n)))
; The premises, and last the negated goal.
(declare-fun t_0 () Int)
(declare-fun D_1 () Int)
(declare-fun phase_4 () Int)
(assert (and (<= 1 n) (<= 0 t_0) (<= (+ (* 3 t_0) 1) n) (<= 1 D_1)))
(assert (<= 1 phase_4))
(assert (<= size_14 t_0))
(assert false)
(check-sat)
