//! For each rule and each condition of the gate, what is accepted beside what is rejected.

use std::sync::{Arc, LazyLock};

use super::*;
use crate::lang::{Algorithm, Base, Expr, ExprKind, Int, Property, Slot, Source, check_hint, load};
use crate::logic::Extreme;
use crate::smt::{Pool, Solver, SolverProgram, Stop};

const SATISFIABLE: Result<(), Rejection> = Err(Rejection::Satisfiable);
const CLAIM: Claim = Claim::Property(Property::User(0));

fn solver() -> Solver<'static> {
    static PARTS: LazyLock<(Pool, Stop)> =
        LazyLock::new(|| (Pool::new(SolverProgram::locate(None).unwrap()), Stop::new()));
    let (pool, stop) = &*PARTS;
    Solver {
        pool,
        stop,
        seed: 0,
    }
}

/// `A` and `B` stand for the sizes of two sets that the processes choose anew in each phase.
fn about_sets(claim: &str) -> Algorithm {
    let claim = claim
        .replace('A', "count(p in procs where p.a)")
        .replace('B', "count(p in procs where p.b)");
    let text = format!(
        "algorithm Sets  param k
        var a: bool := false  var b: bool := false  var t: int := 0  var o: int? := none
        round r {{ either {{ a := true }} or {{ b := true  t := t + 1  o := t }} }}
        property claim: {claim}"
    );
    load(Source::new("sets", text)).unwrap_or_else(|errors| panic!("{errors}"))
}

fn hint(algorithm: &Algorithm, role: Role, text: &str) -> Hint {
    let value = role.speaks_of_value().then_some("v");
    Hint::new(role, check_hint(algorithm, text, value).unwrap())
}

fn sequent(obligation: Obligation, given: &[Hint], goals: Vec<Goal>) -> Sequent {
    let given = given.to_vec();
    Sequent {
        obligation,
        given,
        goals,
    }
}

fn of_any_state() -> Sequent {
    sequent(Obligation::Property(0), &[], vec![Goal::Own(0)])
}

fn counting(steps: Vec<Step>) -> Refutation {
    let method = Method::Counting;
    Refutation { method, steps }
}

fn without_steps(method: Method) -> Derivation {
    let (cuts, steps) = (Vec::new(), Vec::new());
    let last = Refutation { method, steps };
    Derivation { cuts, last }
}

/// The functions of a query, by their label and their position among those with that label.
struct Names<'a>(Query<'a>);

impl Names<'_> {
    fn apply(&self, label: &str, position: usize, args: &[Name]) -> Name {
        let terms = &self.0.model.encoder.terms;
        let names = terms.funcs().map(|func| &terms.function(func).name);
        let mut names = names.filter(|name| name.starts_with(&format!("{label}_")));
        Name::Apply(names.nth(position).unwrap().clone(), args.to_vec())
    }

    fn get(&self, label: &str, position: usize) -> Name {
        self.apply(label, position, &[])
    }
}

/// What the kernel makes of these steps as a proof that the claim holds in every state.
fn replay(claim: &str, steps: impl Fn(&Names) -> Vec<Step>) -> Result<(), Rejection> {
    let algorithm = about_sets(claim);
    let kernel = Kernel::new(&algorithm, &[None], None);
    let last = counting(steps(&Names(kernel.query(&of_any_state())?)));
    let derivation = Derivation {
        cuts: Vec::new(),
        last,
    };
    kernel
        .check(&of_any_state(), &derivation, solver())
        .map(drop)
}

#[track_caller]
fn assert_malformed<T: std::fmt::Debug>(result: Result<T, Rejection>, why: &str) {
    let is_so = matches!(result, Err(Rejection::Malformed(text)) if text.contains(why));
    assert!(is_so, "{result:?}");
}

fn count(sets: &[Name], complemented: bool, overlap: usize, member: u32) -> Step {
    let side = |(position, set): (usize, &Name)| Side {
        set: set.clone(),
        complemented: complemented && position > 0,
    };
    let sides = sets.iter().enumerate().map(side).collect();
    Step::Count {
        sides,
        overlap,
        member,
    }
}

fn instance(of: Name, at: Name, part: usize) -> Step {
    Step::Instance { of, at, part }
}

fn witness(existential: &Name) -> Name {
    Name::Skolem(0, Box::new(existential.clone()))
}

const BOTH: &str = "exists p in procs: p.a and p.b";

#[test]
fn the_counting_lemma_needs_more_than_n_members() {
    let meet = |complemented, overlap| {
        move |names: &Names| {
            let sets = [names.get("size", 0), names.get("size", 1)];
            let lemma = count(&sets, complemented, overlap, 0);
            vec![lemma, instance(names.get("some", 0), Name::Member(0), 0)]
        }
    };
    let (crowded, full) = (
        format!("A + B > n => {BOTH}"),
        format!("A + B >= n => {BOTH}"),
    );
    assert_eq!(replay(&crowded, meet(false, 1)), Ok(()));
    assert_eq!(replay(&crowded, |_| Vec::new()), SATISFIABLE);
    assert_eq!(replay(&full, meet(false, 1)), SATISFIABLE);
    assert_eq!(replay(&full, meet(false, 0)), SATISFIABLE);
    assert_malformed(replay(&full, meet(false, 2)), "does not fit");
    let outside = |relation| format!("A {relation} B => exists p in procs: p.a and not p.b");
    assert_eq!(replay(&outside(">"), meet(true, 1)), Ok(()));
    assert_eq!(replay(&outside(">="), meet(true, 1)), SATISFIABLE);
}

#[test]
fn each_lemma_has_a_witness_of_its_own() {
    let claim = format!("A > 1 and B > 1 => {BOTH}");
    let apart = |second| {
        move |names: &Names| {
            vec![
                count(&[names.get("size", 0)], false, 0, 0),
                count(&[names.get("size", 1)], false, 0, second),
                instance(names.get("some", 0), Name::Member(0), 0),
            ]
        }
    };
    assert_eq!(replay(&claim, apart(1)), SATISFIABLE);
    assert_malformed(replay(&claim, apart(0)), "same witness");
    // A witness outside the set of itself would be a contradiction.
    let circular =
        |names: &Names| vec![count(&[names.get("size", 0), Name::Member(0)], true, 1, 0)];
    assert_malformed(replay(&claim, circular), "lacks");
}

#[test]
fn a_step_takes_only_arguments_of_the_right_kind() {
    let refused = |step: fn(Name, Name) -> Step, why| {
        let steps = |names: &Names| vec![step(names.get("size", 0), names.get("some", 0))];
        assert_malformed(replay(&format!("A > 1 => {BOTH}"), steps), why);
    };
    refused(|_, some| count(&[some], false, 0, 0), "no set");
    refused(|size, some| instance(some, size, 0), "does not fit");
    refused(
        |size, some| instance(size, witness(&some), 0),
        "does not fit",
    );
    refused(
        |_, some| instance(some.clone(), witness(&some), 1),
        "does not fit",
    );
    refused(|size, some| instance(some, witness(&size), 0), "lacks");
    refused(|size, _| Step::Unfold(size), "does not fit");
    refused(
        |_, some| Step::Unfold(Name::Skolem(9, Box::new(some))),
        "lacks",
    );
    refused(
        |_, _| Step::Unfold(Name::Apply("a_999".into(), Vec::new())),
        "lacks",
    );
}

#[test]
fn unfolding_gives_a_witness_and_an_instance_uses_it() {
    let steps = |names: &Names| {
        let (premise, conclusion) = (names.get("some", 0), names.get("some", 1));
        vec![
            instance(conclusion, witness(&premise), 0),
            Step::Unfold(premise),
        ]
    };
    let one = "exists p in procs: p.a";
    assert_eq!(replay(&format!("({BOTH}) => {one}"), steps), Ok(()));
    assert_eq!(replay(&format!("({one}) => {BOTH}"), steps), SATISFIABLE);
}

#[test]
fn a_witness_is_last_only_in_an_order() {
    let steps = |names: &Names| {
        let (anybody, unbeaten) = (names.get("culprit", 0), names.get("some", 1));
        let beaten = names.apply("some", 0, std::slice::from_ref(&anybody));
        vec![
            instance(unbeaten.clone(), anybody, 0),
            instance(unbeaten, witness(&beaten), 0),
            Step::Unfold(beaten),
        ]
    };
    let last = |relation| format!("exists p in procs: forall q in procs: q.t {relation} p.t");
    assert_eq!(replay(&last("<="), steps), Ok(()));
    assert_eq!(replay(&last("="), steps), SATISFIABLE);
}

#[test]
fn a_rank_is_somebodys_only_up_to_n() {
    let steps = |names: &Names| {
        let somebody = names.get("some", 0);
        let holder = Name::Skolem(rules::RANKED, Box::new(somebody.clone()));
        vec![Step::Rank(somebody.clone()), instance(somebody, holder, 0)]
    };
    let taken = |last| format!("1 <= k <= {last} => exists p in procs: rank(p) = k");
    assert_eq!(replay(&taken("n"), steps), Ok(()));
    assert_eq!(replay(&taken("n + 1"), steps), SATISFIABLE);
    let of_size = |names: &Names| vec![Step::Rank(names.get("size", 0))];
    assert_malformed(replay("A > 1", of_size), "does not fit");
}

#[test]
fn somebody_is_first_but_perhaps_nobody_second() {
    let steps = |names: &Names| {
        let somebody = names.get("some", 0);
        let holder = Name::Skolem(rules::RANKED, Box::new(somebody.clone()));
        vec![Step::Rank(somebody.clone()), instance(somebody, holder, 0)]
    };
    let taken = |rank| format!("exists p in procs: p.a or rank(p) = {rank}");
    assert_eq!(replay(&taken(1), steps), Ok(()));
    assert_eq!(replay(&taken(2), steps), SATISFIABLE);
}

#[test]
fn nobody_is_above_the_greatest_process() {
    let steps = |which| {
        move |names: &Names| {
            let somebody = names.get("some", 0);
            let extreme = Name::Extreme {
                the: which,
                of: Box::new(somebody.clone()),
            };
            let above = Side {
                set: names.apply("size", 0, std::slice::from_ref(&extreme)),
                complemented: true,
            };
            let (sides, overlap, member) = (vec![above], 0, 0);
            vec![
                Step::Count {
                    sides,
                    overlap,
                    member,
                },
                instance(extreme.clone(), Name::Member(0), 1),
                instance(somebody, extreme, 0),
            ]
        }
    };
    let claim = |relation| {
        format!("k < n => exists p in procs: count(q in procs where q.t {relation} p.t) > k")
    };
    assert_eq!(replay(&claim("<="), steps(Extreme::Greatest)), Ok(()));
    assert_eq!(replay(&claim(">="), steps(Extreme::Least)), Ok(()));
    assert_eq!(replay(&claim("<="), steps(Extreme::Least)), SATISFIABLE);
    assert_eq!(replay(&claim("<"), steps(Extreme::Greatest)), SATISFIABLE);
}

#[test]
fn the_pigeonhole_lemma_needs_two_witnesses_of_its_own() {
    let claim = "A > B => forall p in procs: exists q in procs: q.t < p.t";
    let lemma = |by, members| {
        move |names: &Names| {
            let [from, into] = [0, 1].map(|at| Side {
                set: names.get("size", at),
                complemented: false,
            });
            let Name::Apply(by, _) = names.get("some", by) else {
                unreachable!("a function has a name");
            };
            vec![Step::Pigeonhole([from, into], by, members)]
        }
    };
    assert_eq!(replay(claim, lemma(0, [0, 1])), SATISFIABLE);
    assert_malformed(replay(claim, lemma(0, [0, 0])), "same witness");
    assert_malformed(replay(claim, lemma(1, [0, 1])), "does not fit");
}

#[test]
fn a_choice_beats_each_option() {
    let steps = |names: &Names| {
        let offender = names.get("some", 0);
        vec![
            instance(names.get("best", 0), witness(&offender), 1),
            Step::Unfold(offender),
        ]
    };
    let bound = |fold| format!("forall q in procs: q.t <= {fold}(p.t for p in procs)");
    assert_eq!(replay(&bound("max"), steps), Ok(()));
    assert_eq!(replay(&bound("min"), steps), SATISFIABLE);
}

#[test]
fn ranges_and_congruence_need_no_step() {
    assert_eq!(replay("A + B <= 2n", |_| Vec::new()), Ok(()));
    assert_eq!(replay("A + B < 2n", |_| Vec::new()), SATISFIABLE);
    let unfold = |names: &Names| {
        let outer = names.get("some", 1);
        let inner = names.apply("some", 0, &[witness(&outer)]);
        vec![Step::Unfold(outer), Step::Unfold(inner)]
    };
    let equal = |relation| {
        format!(
            "forall p, q in procs: p.t {relation} q.t =>
            count(s in procs where s.t < p.t) = count(s in procs where s.t < q.t)"
        )
    };
    assert_eq!(replay(&equal("="), unfold), Ok(()));
    assert_eq!(replay(&equal("<="), unfold), SATISFIABLE);
}

#[test]
fn a_given_invariant_is_granted_after_a_phase_unless_that_is_to_be_shown() {
    let text = "algorithm Two  var t: int := 0
        round up { t := t + 1 }  round down { t := t + 1  decide input }";
    let algorithm = load(Source::new("two", text)).unwrap_or_else(|errors| panic!("{errors}"));
    let [small, other] = ["t <= 0", "t <= 1"].map(|it| format!("forall p in procs: p.{it}"));
    let granted = |obligation, (rounds, role, formula): (usize, Role, &str)| {
        let given = [hint(&algorithm, role, &small)];
        let goals = vec![Goal::Hint(given[0].clone())];
        let cut = vec![(rounds, hint(&algorithm, role, formula))];
        let derivation = Derivation {
            cuts: vec![(cut, counting(vec![Step::Invariant]))],
            last: counting(Vec::new()),
        };
        let kernel = Kernel::new(&algorithm, &[], None);
        let query = kernel.query(&sequent(obligation, &given, goals))?;
        query.scripts(&derivation, solver().stop)?[0].refute(solver())
    };
    let (stability, kept) = (Obligation::Stability, (2, Role::Invariant, &*small));
    assert_eq!(granted(stability, kept), Ok(()));
    assert_malformed(granted(Obligation::Step, kept), "does not fit");
    assert_malformed(granted(Obligation::StepDefined, kept), "does not fit");
    for cut in [
        (1, Role::Invariant, &*small),
        (2, Role::Invariant, &other),
        (2, Role::Lock, &small),
    ] {
        assert_malformed(granted(stability, cut), "does not fit");
    }
    assert_malformed(replay(BOTH, |_| vec![Step::Invariant]), "does not fit");
}

#[test]
fn a_granted_invariant_makes_no_theorem_unless_a_phase_keeps_it() {
    let concluded = |formula: &str| {
        let text = "algorithm Two  var t: int := 0
            round up { t := t + 1 }  round down { t := 0  decide input }";
        let algorithm = load(Source::new("two", text)).unwrap_or_else(|errors| panic!("{errors}"));
        let kernel = Kernel::new(&algorithm, &[], None);
        let hints = [hint(&algorithm, Role::Invariant, formula)];
        let goals = || vec![Goal::Hint(hints[0].clone())];
        let granting = Derivation {
            cuts: vec![(vec![(2, hints[0].clone())], counting(vec![Step::Invariant]))],
            last: counting(Vec::new()),
        };
        let granted = sequent(Obligation::Stability, &hints, goals());
        let mut lemmas = vec![Arc::new(
            kernel.check(&granted, &granting, solver()).unwrap(),
        )];
        for obligation in Claim::COMMON {
            let (given, goals) = match obligation {
                Obligation::Base => (&[][..], goals()),
                Obligation::Step => (&hints[..], goals()),
                _ => {
                    let schema = kernel.model().clone().schema(obligation).unwrap();
                    (&[][..], (0..schema.goals.len()).map(Goal::Own).collect())
                }
            };
            let sequent = sequent(obligation, given, goals);
            let lemma = kernel.check(&sequent, &without_steps(Method::Counting), solver());
            lemmas.extend(lemma.map(Arc::new));
        }
        let claim = Claim::Property(Property::Agreement);
        kernel.conclude(claim, &hints, &lemmas).map(drop)
    };
    // Only the obligations of agreement itself are left open if the invariant is true.
    assert!(matches!(
        concluded("phase > 0"),
        Err(Obligation::FirstDecision(_))
    ));
    assert_eq!(concluded("phase = 1"), Err(Obligation::Step));
}

#[test]
fn a_cut_is_proved_before_it_is_used() {
    let cut = |claim, rounds, formula| {
        let algorithm = about_sets(claim);
        let cut = vec![(rounds, hint(&algorithm, Role::Invariant, formula))];
        let mut derivation = without_steps(Method::Counting);
        derivation.cuts.push((cut, counting(Vec::new())));
        let kernel = Kernel::new(&algorithm, &[None], None);
        kernel
            .check(&of_any_state(), &derivation, solver())
            .map(drop)
    };
    assert_eq!(cut("phase + n > 1", 0, "phase > 0"), Ok(()));
    assert_eq!(cut("phase > 1", 0, "phase > 0"), SATISFIABLE);
    assert_eq!(cut("phase > 1", 0, "phase > 1"), SATISFIABLE);
    // This follows from the negated goal, which is no fact.
    assert_eq!(cut("phase + n > 1", 0, "false"), SATISFIABLE);
    assert_malformed(cut("true", 1, "true"), "past the last round");
}

#[test]
fn spelling_out_holds_for_the_given_n_alone() {
    let algorithm = about_sets(&format!("A > 1 and B > 1 => {BOTH}"));
    let check = |n, derivation: &Derivation| {
        let kernel = Kernel::new(&algorithm, &[None], n);
        kernel
            .check(&of_any_state(), derivation, solver())
            .map(drop)
    };
    for derivation in [Method::Exact, Method::Direct].map(without_steps) {
        assert_eq!(check(Some(3), &derivation), Ok(()));
        assert_eq!(check(Some(4), &derivation), SATISFIABLE);
        assert_malformed(check(None, &derivation), "small n");
        assert_malformed(check(Some(256 + 3), &derivation), "small n");
    }
    let mut helped = without_steps(Method::Direct);
    helped.last.steps.push(Step::Unfold(Name::Member(0)));
    assert_malformed(check(Some(3), &helped), "no steps");
}

#[test]
fn a_sequent_assumes_only_what_its_obligation_may() {
    use Obligation as O;
    let algorithm = about_sets("true");
    let kernel = Kernel::new(&algorithm, &[None], None);
    for (role, allowed, forbidden) in [
        (Role::Invariant, O::Step, O::Base),
        (Role::Lock, O::Stability, O::FirstDecision(0)),
        (
            Role::Absence,
            O::ValidityStep(obligation::Foreign::NobodysInput),
            O::Stability,
        ),
        (Role::Between(1), O::BetweenKept(1), O::BetweenKept(0)),
    ] {
        let given = [hint(&algorithm, role, "false")];
        let query = |obligation| kernel.query(&sequent(obligation, &given, Vec::new()));
        assert!(query(allowed).is_ok());
        assert_malformed(query(forbidden).map(drop), "need not hold");
    }
    let query = |obligation, goal| {
        kernel
            .query(&sequent(obligation, &[], vec![goal]))
            .map(drop)
    };
    assert_malformed(query(O::Property(0), Goal::Own(1)), "no such goal");
    assert_malformed(query(O::Property(1), Goal::Own(0)), "no such obligation");
}

#[test]
fn a_hint_that_the_type_checker_would_refuse_proves_nothing() {
    let algorithm = about_sets("false");
    let kernel = Kernel::new(&algorithm, &[None], None);
    let number = |kind| Expr::plain(kind, Base::Int);
    let phase = || Box::new(number(ExprKind::Phase));
    let check = |number: Expr| {
        let formula = number
            .equals(*phase())
            .over_procs(crate::lang::FoldOp::Forall, "p");
        let goal = Goal::Hint(Hint::new(Role::Invariant, formula));
        let sequent = sequent(Obligation::Step, &[], vec![goal]);
        kernel
            .check(&sequent, &without_steps(Method::Counting), solver())
            .map(drop)
    };
    assert_eq!(check(number(ExprKind::Div(phase(), 2.into()))), SATISFIABLE);
    for nonsense in [
        ExprKind::Div(phase(), Int::ZERO),
        ExprKind::Mod(phase(), Int::NEG_ONE),
        ExprKind::Local(0),
        ExprKind::Local(1),
        ExprKind::Param(1),
        ExprKind::Of(phase(), Slot::Var(2)),
        ExprKind::Own(Slot::Var(2)),
        ExprKind::Sum(vec![algorithm.slot_of(0, Slot::Var(3))]),
    ] {
        assert_malformed(check(number(nonsense)), "no formula");
    }
}

/// One lemma for each obligation of the claim that holds, with all the hints that it may assume.
fn lemmas(kernel: &Kernel, hints: &[Hint]) -> Vec<Arc<Lemma>> {
    let obligations = Claim::COMMON.into_iter().chain([Obligation::Property(0)]);
    let lemma = |obligation: Obligation| {
        let own = kernel.model().clone().schema(obligation)?.goals.len();
        let established = hints
            .iter()
            .filter(|it| obligation.establishes() == Some(it.role));
        let goals = (0..own)
            .map(Goal::Own)
            .chain(established.cloned().map(Goal::Hint));
        let given = if obligation.is_initial() { &[] } else { hints };
        let sequent = sequent(obligation, given, goals.collect());
        kernel
            .check(&sequent, &without_steps(Method::Counting), solver())
            .ok()
    };
    obligations.filter_map(lemma).map(Arc::new).collect()
}

#[test]
fn a_theorem_needs_every_obligation_and_every_hint_established() {
    let algorithm = about_sets("phase < 0 or n > 0");
    let kernel = Kernel::new(&algorithm, &[None], None);
    let open = |hints: &[Hint], lemmas: &[Arc<Lemma>]| kernel.conclude(CLAIM, hints, lemmas).err();
    let plain = lemmas(&kernel, &[]);
    assert_eq!(open(&[], &plain), None);
    for position in 0..plain.len() {
        let mut fewer = plain.clone();
        let dropped = fewer.remove(position).sequent().obligation;
        assert_eq!(open(&[], &fewer), Some(dropped));
    }
    for (lie, obligation) in [("false", Obligation::Base), ("phase = 1", Obligation::Step)] {
        let hints = [hint(&algorithm, Role::Invariant, lie)];
        let lemmas = lemmas(&kernel, &hints);
        assert_eq!(
            open(&hints, &[&lemmas[..], &plain].concat()),
            Some(obligation)
        );
        assert!(
            open(&[], &lemmas).is_some(),
            "a lemma rests on a hint that is not listed"
        );
    }
    let mut goalless = plain.clone();
    let nothing = sequent(Obligation::Property(0), &[], Vec::new());
    let lemma = kernel.check(&nothing, &without_steps(Method::Counting), solver());
    *goalless.last_mut().unwrap() = Arc::new(lemma.unwrap());
    assert_eq!(open(&[], &goalless), Some(Obligation::Property(0)));
    let without_good_phases = Claim::Property(Property::Termination);
    assert!(kernel.conclude(without_good_phases, &[], &plain).is_err());
}

#[test]
fn lemmas_and_theorems_serve_only_their_own_algorithm_parameters_and_n() {
    let algorithm = about_sets("n > k");
    let (one, two) = ([Some(Int::ONE)], [Some(Int::from(2))]);
    let kernel = Kernel::new(&algorithm, &one, Some(2));
    let lemmas = lemmas(&kernel, &[]);
    let other = Kernel::new(&algorithm, &two, Some(2));
    assert!(other.conclude(CLAIM, &[], &lemmas).is_err());
    let theorem = kernel.conclude(CLAIM, &[], &lemmas).unwrap();
    assert!(theorem.covers(CLAIM, &algorithm, &one, Some(2)));
    for (params, n) in [
        (&two, Some(2)),
        (&[None], Some(2)),
        (&one, Some(1)),
        (&one, None),
    ] {
        assert!(!theorem.covers(CLAIM, &algorithm, params, n));
    }
    assert!(!theorem.covers(Claim::NeverDecides, &algorithm, &one, Some(2)));
    assert!(!theorem.covers(CLAIM, &algorithm.clone(), &one, Some(2)));
}
