; OneThirdRule, every n: at first no variable in use holds a value that is nobody's input.
; That holds if this file is unsat.
(set-logic QF_UFLIA)
; Proc is the n processes. A function that is not explained here is part of a state or a choice
; of the network. witness_* names a process that exists, member_* the process that a lemma
; gives, and count_* a size as a function of all that its set depends on.
; (some_24) says that some p0 has (= (input_0 p0) v_6)
(declare-sort Proc 0)
(declare-fun n () Int)
; The premises and the negated conclusion.
(declare-fun v_6 () Int)
(declare-fun culprit_7 () Proc)
(declare-fun some_24 () Bool)
(declare-fun input_0 (Proc) Int)
(declare-fun t153 () Int)
(assert (= t153 (input_0 culprit_7)))
(assert (<= 1 n))
(assert (not some_24))
(assert (= v_6 t153))
; Instances of the meanings above.
(assert (or (not (= v_6 t153)) some_24))
(check-sat)
