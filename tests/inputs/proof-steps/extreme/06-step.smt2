; TrimmedMidpoint, every n: a cut on the way to this: every phase keeps the invariants.
; That holds if this file is unsat.
(set-logic QF_UFLIA)
; Proc is the n processes. A function that is not explained here is part of a state or a choice
; of the network. witness_* names a process that exists, member_* the process that a lemma
; gives, and count_* a size as a function of all that its set depends on.
; (input_2 p0) is between 0 and 1
; (some_13 p0) says that some p1 has (not (intact_exchange_12 p1 p0))
; (size_14) counts the p0 with (some_13 p0)
; (val_15 p0) is (ite (and (= 1 phase_4) (= (input_2 p0) 1)) (* 4 D_1) (val_5 p0))
; (some_26) says that some p0 has (or (> 0 (val_5 p0)) (> (val_5 p0) (* 4 D_1)))
; (some_27) says that some p0 has (> 0 (val_15 p0))
; (some_28) says that some p0 has (> (val_15 p0) (* 4 D_1))
(declare-sort Proc 0)
(declare-fun n () Int)
; Counting lemmas, witnesses and instances.
(declare-fun D_1 () Int)
(declare-fun phase_4 () Int)
(declare-fun some_26 () Bool)
(declare-fun some_28 () Bool)
(declare-fun witness_29 () Proc)
(declare-fun val_15 (Proc) Int)
(declare-fun t113 () Int)
(assert (= t113 (val_15 witness_29)))
(declare-fun input_2 (Proc) Int)
(declare-fun t118 () Int)
(assert (= t118 (input_2 witness_29)))
(declare-fun val_5 (Proc) Int)
(declare-fun t121 () Int)
(assert (= t121 (val_5 witness_29)))
(assert (or (not some_28) (> t113 (* 4 D_1))))
(assert (= t113 (ite (and (= 1 phase_4) (= 1 t118)) (* 4 D_1) t121)))
(assert (or (and (<= 0 t121) (<= t121 (* 4 D_1))) some_26))
; Ranges, and equal sizes for equal sets.
(declare-fun size_14 () Int)
(assert (and (<= 0 t118) (<= t118 1)))
(assert (and (<= 0 size_14) (<= size_14 n)))
; The premises, and last the negated goal.
(declare-fun t_0 () Int)
(declare-fun some_27 () Bool)
(assert (and (<= 1 n) (<= 0 t_0) (<= (+ (* 3 t_0) 1) n) (<= 1 D_1)))
(assert (<= 1 phase_4))
(assert (<= size_14 t_0))
(assert (not some_26))
(assert (not some_27))
(assert some_28)
(check-sat)
