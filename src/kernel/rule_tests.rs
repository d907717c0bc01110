//! Each axiom and lemma shape, by brute force over all sets of up to three processes.

use std::collections::BTreeMap;

use itertools::{Itertools, iproduct};

use super::rules::{self, Region};
use crate::lang::Int;
use crate::logic::{Extreme, Func, Meaning, N, Node, Sort, TRUE, Term, Terms};
use crate::logic::{Grounding, Universe, counts};

const LARGEST_N: i64 = 3;

type Cell = (Func, Vec<i64>);

/// Terms by their intended meaning. Truth values are 0 and 1, and processes count from 0.
struct World<'t> {
    terms: &'t Terms,
    n: i64,
    cells: BTreeMap<Cell, i64>,
}

impl World<'_> {
    /// Fails with the first cell that is needed and has no value.
    fn value(&self, term: Term, bound: &[i64]) -> Result<i64, Cell> {
        let small = |number: &Int| i64::try_from(number).unwrap();
        let of = |part: &Term| self.value(*part, bound);
        Ok(match self.terms.node(term) {
            Node::Bool(truth) => i64::from(*truth),
            Node::Int(number) => small(number),
            Node::N => self.n,
            Node::Var(at, _) => bound[*at],
            Node::Not(inner) => 1 - of(inner)?,
            Node::And(parts) => parts
                .iter()
                .map(of)
                .find(|v| *v != Ok(1))
                .unwrap_or(Ok(1))?,
            Node::Ite(test, then, otherwise) => of(if of(test)? == 1 { then } else { otherwise })?,
            Node::Equal(left, right) => i64::from(of(left)? == of(right)?),
            Node::AtMost(left, right) => i64::from(of(left)? <= of(right)?),
            Node::Sum(constant, parts) => {
                let products = parts.iter().map(|(part, by)| Ok(of(part)? * small(by)));
                small(constant) + products.sum::<Result<i64, Cell>>()?
            }
            Node::Div(inner, divisor) => of(inner)?.div_euclid(small(divisor)),
            Node::Apply(func, args) => self.apply((*func, args.iter().map(of).try_collect()?))?,
        })
    }

    fn apply(&self, cell: Cell) -> Result<i64, Cell> {
        let with = |body, more: &[i64]| self.value(body, &[&cell.1[..], more].concat());
        let members = |member| {
            let flags: Vec<i64> = (0..self.n).map(|p| with(member, &[p])).try_collect()?;
            Ok::<_, Cell>(
                (0..self.n)
                    .filter(|p| flags[*p as usize] == 1)
                    .collect_vec(),
            )
        };
        Ok(match self.terms.function(cell.0).meaning {
            Meaning::Free(_) => *self.cells.get(&cell).ok_or_else(|| cell.clone())?,
            Meaning::Rank => cell.1[0] + 1,
            Meaning::Defined(body) => with(body, &[])?,
            Meaning::Exists(member) => i64::from(!members(member)?.is_empty()),
            Meaning::Size(member) => members(member)?.len() as i64,
            Meaning::Choice { member, beats } => {
                let all = members(member)?;
                let wins = |p: &i64| all.iter().all(|q| with(beats, &[*q, *p]) == Ok(1));
                all.iter().copied().find(wins).unwrap_or(0)
            }
        })
    }

    fn options(&self, func: Func) -> std::ops::Range<i64> {
        let function = self.terms.function(func);
        match (function.sort, &function.meaning) {
            (Sort::Bool, _) | (Sort::Int, Meaning::Free(Some(_))) => 0..2,
            (Sort::Int, _) => 0..self.n + 1,
            (Sort::Proc | Sort::Cert, _) => 0..self.n,
        }
    }

    /// Whether the empty cells can be filled so that it holds, its variables naming everybody.
    fn admits(&mut self, statement: Term) -> bool {
        let processes = (0..LARGEST_N).map(|at| at % self.n).collect_vec();
        let cell = match self.value(statement, &processes) {
            Ok(truth) => return truth == 1,
            Err(cell) => cell,
        };
        let found = self.options(cell.0).any(|value| {
            self.cells.insert(cell.clone(), value);
            self.admits(statement)
        });
        self.cells.remove(&cell);
        found
    }
}

/// Whatever the `given` applications mean, the witnesses can be chosen so that it holds.
fn is_sound(terms: &Terms, given: &[Term], statement: Term) -> bool {
    (1..=LARGEST_N).all(|n| {
        let cells = given.iter().flat_map(|application| {
            let (func, args) = terms.application(*application);
            let tuples = args.iter().map(|_| 0..n).multi_cartesian_product();
            tuples.map(move |tuple| (func, tuple))
        });
        let cells = cells.collect_vec();
        let mut world = World {
            terms,
            n,
            cells: BTreeMap::new(),
        };
        let options = cells.iter().map(|cell| world.options(cell.0)).collect_vec();
        options.into_iter().multi_cartesian_product().all(|values| {
            world.cells = cells.iter().cloned().zip(values).collect();
            world.admits(statement)
        })
    })
}

/// The axiom for each process at once, so that shared witnesses must serve all.
#[track_caller]
fn check(
    terms: &mut Terms,
    given: &[Term],
    application: Term,
    axiom: impl Fn(&mut Terms, Term) -> Term,
) {
    let instances = (0..LARGEST_N as usize).map(|index| {
        let process = terms.var(index);
        let applied = terms.substitute(application, &[process]);
        axiom(terms, applied)
    });
    let instances = instances.collect_vec();
    let all = terms.and(instances);
    assert_ne!(all, TRUE, "the axiom says nothing");
    assert!(is_sound(terms, given, all));
}

fn unfolding(terms: &mut Terms, application: Term) -> Term {
    rules::unfolding(terms, application).unwrap().statement
}

fn every_instance(terms: &mut Terms, application: Term) -> Term {
    let mut statements = Vec::new();
    for index in 0..LARGEST_N as usize {
        let process = terms.var(index);
        let instances = rules::instances(terms, application, process);
        statements.extend(instances.iter().map(|axiom| axiom.statement));
    }
    terms.and(statements)
}

/// A new arena, and "`Var(0)` hears `Var(1)`".
fn hearing() -> (Terms, Term) {
    let mut terms = Terms::new();
    let hears = terms.fresh("hears", 2, Sort::Bool);
    (terms, hears)
}

/// A variable that is 0 or 1, of `Var(0)`, `Var(1)` and `Var(2)`.
fn bit(terms: &mut Terms) -> [Term; 3] {
    let bounds = Meaning::Free(Some((Int::ZERO, Int::ONE)));
    let func = terms.declare("bit", 1, Sort::Int, bounds);
    [0, 1, 2].map(|at| {
        let process = terms.var(at);
        terms.apply(func, [process].into_iter().collect())
    })
}

/// The memberships of some arbitrary sets, and their sizes.
fn sets(terms: &mut Terms, count: usize) -> (Vec<Term>, Vec<Term>) {
    let members = (0..count).map(|_| terms.fresh("set", 1, Sort::Bool));
    let members = members.collect_vec();
    let sizes = members.iter().map(|set| terms.size(0, *set)).collect();
    (members, sizes)
}

#[test]
fn range_bounds_a_size_and_a_bounded_function() {
    let (mut terms, hears) = hearing();
    let (size, [bit, ..]) = (terms.size(1, hears), bit(&mut terms));
    let range = |terms: &mut Terms, applied| rules::range(terms, applied).unwrap();
    check(&mut terms, &[hears], size, range);
    check(&mut terms, &[bit], bit, range);
}

#[test]
fn congruence_gives_equal_sizes_to_equal_keys() {
    let mut terms = Terms::new();
    let ([wanted, ..], [any, held, _]) = (bit(&mut terms), bit(&mut terms));
    let agrees = terms.equal(wanted, held);
    let size = terms.size(1, agrees);
    check(&mut terms, &[wanted, any], size, |terms, applied| {
        rules::congruence(terms, applied).unwrap()
    });
}

#[test]
fn congruence_counts_the_receiver_among_the_keys() {
    let (mut terms, hears) = hearing();
    let [mine, theirs, _] = bit(&mut terms);
    let agrees = terms.equal(mine, theirs);
    let member = terms.and([hears, agrees]);
    let size = terms.size(1, member);
    check(&mut terms, &[hears, mine], size, |terms, applied| {
        rules::congruence(terms, applied).unwrap()
    });
}

#[test]
fn unfolding_equates_a_name_with_its_definition() {
    let (mut terms, hears) = hearing();
    let size = terms.size(1, hears);
    let doubled = terms.sum([size, size]);
    let is_majority = terms.less(N, doubled);
    let name = terms.define("majority", is_majority);
    check(&mut terms, &[hears], name, unfolding);
}

#[test]
fn unfolding_gives_an_existential_its_witness() {
    let (mut terms, hears) = hearing();
    let somebody = terms.exists(1, hears);
    check(&mut terms, &[hears], somebody, unfolding);
}

#[test]
fn a_witness_is_last_only_where_the_relation_is_an_order() {
    let (mut terms, hears) = hearing();
    let (p, q, [mine, theirs, _]) = (terms.var(0), terms.var(1), bit(&mut terms));
    let (is_other, is_newer) = (terms.differ(p, q), terms.less(mine, theirs));
    let hears_another = terms.and([hears, is_other]);
    for (given, beats) in [(hears, hears_another), (mine, is_newer)] {
        let is_beaten = terms.exists(1, beats);
        let before = terms.funcs().count();
        check(&mut terms, &[given], is_beaten, unfolding);
        assert!(terms.funcs().count() > before + 1, "no order was tried");
    }
}

#[test]
fn instances_of_an_existential_hold_of_every_process() {
    let (mut terms, hears) = hearing();
    let somebody = terms.exists(1, hears);
    check(&mut terms, &[hears], somebody, every_instance);
}

#[test]
fn instances_of_a_choice_hold_of_every_option() {
    let (mut terms, hears) = hearing();
    let [any, rival, winner] = bit(&mut terms);
    let beats = terms.at_most(rival, winner);
    for choice in [terms.best(1, hears, beats), terms.pick("m", 1, hears)] {
        check(&mut terms, &[hears, any], choice, every_instance);
    }
}

#[test]
fn every_counting_lemma_of_up_to_three_sides_holds() {
    let mut terms = Terms::new();
    let (members, sizes) = sets(&mut terms, 3);
    let processes = ["p", "q"].map(|name| terms.fresh(name, 0, Sort::Proc));
    let sides = sizes.iter().enumerate().map(|(position, size)| {
        let region = |(counted, complemented)| Region {
            counted,
            complemented,
        };
        iproduct!([*size, processes[position % 2]], [false, true])
            .map(region)
            .collect_vec()
    });
    let sides = sides.collect_vec();
    for count in 1..=3 {
        let given = [&members[..count], &processes].concat();
        let shapes = sides[..count].iter().cloned().multi_cartesian_product();
        for (regions, overlap) in iproduct!(shapes, 0..count) {
            let member = terms.fresh("member", 0, Sort::Proc);
            let statement = rules::counting(&mut terms, &regions, overlap, member);
            assert!(
                is_sound(&terms, &given, statement),
                "{regions:?}, {overlap}"
            );
        }
    }
}

#[test]
fn more_pigeons_than_holes_collide_or_stray_whatever_the_witnesses_are() {
    let (mut terms, hears) = hearing();
    let somebody = terms.exists(1, hears);
    let (by, witness) = (
        terms.application(somebody).0,
        rules::skolem(&mut terms, 0, somebody),
    );
    let (members, sizes) = sets(&mut terms, 2);
    let given = [members[0], members[1], witness];
    for complements in iproduct!([false, true], [false, true]).map(<[bool; 2]>::from) {
        let regions = [0, 1].map(|at| Region {
            counted: sizes[at],
            complemented: complements[at],
        });
        let named = [(); 2].map(|()| terms.fresh("member", 0, Sort::Proc));
        let statement = rules::pigeonhole(&mut terms, regions, by, named).unwrap();
        assert!(is_sound(&terms, &given, statement));
        assert!(!is_sound(
            &terms,
            &[&given[..], &named[1..]].concat(),
            statement
        ));
        let size = terms.application(sizes[0]).0;
        assert!(rules::pigeonhole(&mut terms, regions, size, named).is_none());
    }
}

#[test]
fn an_extreme_process_is_so_only_among_those_that_meet_the_other_conditions() {
    let mut terms = Terms::new();
    let ([own, other, _], flag) = (bit(&mut terms), terms.fresh("flag", 1, Sort::Bool));
    let (is_below, is_above) = (terms.at_most(other, own), terms.at_most(own, other));
    let (below, one) = (terms.size(1, is_below), terms.int(1));
    let has_company = terms.less(one, below);
    let member = terms.and([flag, has_company]);
    let owners = [terms.exists(0, member), terms.best(0, member, is_above)];
    for (owner, which) in iproduct!(owners, [Extreme::Greatest, Extreme::Least]) {
        let extreme = terms.extreme(which, owner).unwrap();
        let stated = every_instance(&mut terms, extreme);
        assert!(is_sound(&terms, &[own, flag], stated));
        let best = terms.substitute(own, &[extreme]);
        let of_anybody = match which {
            Extreme::Greatest => terms.at_most(other, best),
            Extreme::Least => terms.at_most(best, other),
        };
        assert!(!is_sound(&terms, &[own, flag], of_anybody));
    }
    let counts_nothing = terms.exists(0, flag);
    assert!(terms.extreme(Extreme::Greatest, counts_nothing).is_none());
}

#[test]
fn two_halves_need_not_meet() {
    let mut terms = Terms::new();
    let (members, sizes) = sets(&mut terms, 2);
    let (total, both) = (terms.sum(sizes), terms.and(members.clone()));
    let witness = terms.fresh("witness", 0, Sort::Proc);
    let (fill, meet) = (terms.at_most(N, total), terms.substitute(both, &[witness]));
    let statement = terms.implies(fill, meet);
    assert!(!is_sound(&terms, &members, statement));
}

#[test]
fn a_simplified_comparison_of_counts_means_the_same() {
    let mut terms = Terms::new();
    let (members, sizes) = sets(&mut terms, 2);
    let both = terms.and(members.clone());
    let (inner, mut simplified) = (terms.size(0, both), 0);
    let factors = iproduct!(-2..=2, -1..=1, -2..=2, -2..=2, [inner, sizes[1]]);
    for (constant, of_n, of_first, of_second, second) in factors {
        let left = terms.linear(constant.into(), [(sizes[0], of_first.into())]);
        let right = terms.linear(Int::ZERO, [(N, of_n.into()), (second, of_second.into())]);
        let forms = [
            (
                Some(counts::at_most(&mut terms, 0, left, right)),
                terms.at_most(left, right),
            ),
            (
                counts::equal(&mut terms, 0, left, right),
                terms.equal(left, right),
            ),
        ];
        for (short, plain) in forms {
            if let Some(short) = short.filter(|short| *short != plain) {
                let same = terms.equal(short, plain);
                assert!(
                    is_sound(&terms, &members, same),
                    "{constant} {of_n} {of_first} {of_second}"
                );
                simplified += 1;
            }
        }
    }
    assert!(simplified > 100, "{simplified}");
}

/// Both directions matter: a grounding that says too much proves too much.
#[test]
fn spelling_congruence_out_keeps_exactly_its_models() {
    let mut terms = Terms::new();
    let ([wanted, ..], [_, held, _]) = (bit(&mut terms), bit(&mut terms));
    let agrees = terms.equal(wanted, held);
    let size = terms.size(1, agrees);
    let sizes = ["p", "q"].map(|name| {
        let process = terms.fresh(name, 0, Sort::Proc);
        terms.substitute(size, &[process])
    });
    let axioms = sizes.map(|size| rules::congruence(&mut terms, size).unwrap());
    let mut possible = 0;
    for (n, first, second) in iproduct!(1..=LARGEST_N, 0..=LARGEST_N, 0..=LARGEST_N) {
        let values = [first, second].map(|value| terms.int(value));
        let facts = [0, 1].map(|at| terms.equal(sizes[at], values[at]));
        let statement = terms.and([facts, axioms].concat());
        let mut grounding = Grounding::new(Universe::exact(n as usize), || false);
        let mut parts = vec![grounding.scalar(&terms, statement, &[]).unwrap()];
        parts.append(&mut grounding.constraints);
        let spelt_out = grounding.terms.and(parts);
        let has_model = |terms, statement| {
            let cells = BTreeMap::new();
            World { terms, n, cells }.admits(statement)
        };
        let is_possible = has_model(&terms, statement);
        assert_eq!(
            has_model(&grounding.terms, spelt_out),
            is_possible,
            "{first} and {second} of {n}"
        );
        possible += usize::from(is_possible && first != second);
    }
    assert!(possible > 0);
}

#[test]
fn ranks_are_distinct_and_lie_in_one_to_n() {
    let mut terms = Terms::new();
    let process = terms.var(0);
    let rank = terms.rank(process);
    for rule in [rules::range, rules::congruence] {
        check(&mut terms, &[], rank, |terms, it| rule(terms, it).unwrap());
    }
}

#[test]
fn a_rank_is_somebodys_only_if_it_lies_in_one_to_n_and_is_the_same_for_all() {
    let mut terms = Terms::new();
    let (receiver, member) = (terms.var(0), terms.var(1));
    let (own_rank, rank) = (terms.rank(receiver), terms.rank(member));
    let ([own_bit, bit, _], free) = (bit(&mut terms), terms.fresh("k", 0, Sort::Int));
    for (base, offset) in iproduct!([free, own_rank, own_bit, bit], -2..=2) {
        let number = terms.offset(base, offset);
        let has_it = terms.equal(rank, number);
        for asks in [terms.exists(1, has_it), terms.pick("m", 1, has_it)] {
            assert_eq!(terms.rank_asked_for(asks).is_none(), base == bit);
            check(&mut terms, &[free, own_bit], asks, |terms, applied| {
                rules::ranking(terms, applied).unwrap().1
            });
        }
    }
    let has_it = terms.equal(rank, free);
    let somebody = terms.exists(1, has_it);
    assert!(!is_sound(&terms, &[free], somebody));
}

#[test]
fn a_bound_on_ranks_gives_a_size_only_if_it_is_the_same_for_all() {
    let mut terms = Terms::new();
    let (receiver, member) = (terms.var(0), terms.var(1));
    let (own_rank, rank) = (terms.rank(receiver), terms.rank(member));
    let ([own_bit, bit, _], free) = (bit(&mut terms), terms.fresh("k", 0, Sort::Int));
    for (base, offset) in iproduct!([free, own_rank, own_bit, bit], -2..=2) {
        let bound = terms.offset(base, offset);
        let sets = [terms.at_most(rank, bound), terms.at_most(bound, rank)];
        for set in sets.map(|set| [set, terms.not(set)]).concat() {
            let size = terms.size(1, set);
            check(&mut terms, &[free, own_bit], size, |terms, applied| {
                rules::range(terms, applied).unwrap()
            });
            let range = rules::range(&mut terms, size).unwrap();
            let is_exact = matches!(terms.node(range), Node::Equal(..));
            assert!(if base == bit {
                !is_exact
            } else {
                is_exact || offset != 0
            });
        }
    }
}

/// A function of a certificate, applied to `Var(0)`.
fn of_certificate(terms: &mut Terms, label: &str, sort: Sort) -> Term {
    let func = terms.declare_over(label, &[Sort::Cert], sort, Meaning::Free(None));
    terms.apply_to_vars(func)
}

#[test]
fn the_latest_certificate_is_the_latest_up_to_now() {
    let mut terms = Terms::new();
    let made = of_certificate(&mut terms, "made", Sort::Bool);
    let phase = of_certificate(&mut terms, "phase", Sort::Int);
    let (process, now) = (terms.var(1), terms.int(1));
    let rank = terms.rank(process);
    let signs = terms.at_most(rank, phase);
    let signers = terms.size(1, signs);
    let is_short = terms.less(signers, N);
    let member = terms.and([made, is_short]);
    let some = terms.exists(0, member);
    terms.name_latest(some, phase, now);
    let latest = terms.latest_for(some).unwrap();

    let any = terms.fresh("any", 0, Sort::Cert);
    let instances = rules::instances(&mut terms, latest, any);
    assert_eq!(instances.len(), 2);
    let stated = terms.and(instances.iter().map(|axiom| axiom.statement));
    let given = [made, phase, any];
    assert!(is_sound(&terms, &given, stated));

    // Certificates may be infinitely many, so it must say nothing of those after now.
    let (is_made, when) = (
        terms.substitute(made, &[any]),
        terms.substitute(phase, &[any]),
    );
    let last = terms.substitute(phase, &[latest]);
    let (is_past, is_beaten) = (terms.at_most(when, now), terms.at_most(when, last));
    let of_all = terms.implies(is_made, is_beaten);
    let of_past = terms.implies(is_past, of_all);
    assert!(is_sound(&terms, &given, of_past));
    assert!(!is_sound(&terms, &given, of_all));
}

#[test]
fn the_greatest_process_is_greatest_by_its_flag_first() {
    let mut terms = Terms::new();
    let (flag, key) = (
        terms.fresh("flag", 1, Sort::Bool),
        terms.fresh("key", 1, Sort::Int),
    );
    let counted = terms.var(1);
    let other = terms.substitute(key, &[counted]);
    let is_below = terms.at_most(other, key);
    let member = terms.and([flag, is_below]);
    let below = terms.size(1, member);
    let is_short = terms.less(below, N);
    let some = terms.exists(0, is_short);
    terms.name_greatest(some);
    let greatest = terms.latest_for(some).unwrap();

    let any = terms.fresh("any", 0, Sort::Proc);
    let instances = rules::instances(&mut terms, greatest, any);
    let stated = terms.and(instances.iter().map(|axiom| axiom.statement));
    assert!(is_sound(&terms, &[flag, key, any], stated));

    let [own, best] = [any, greatest].map(|it| terms.substitute(key, &[it]));
    let is_beaten = terms.at_most(own, best);
    let by_key_alone = terms.and([stated, is_beaten]);
    assert!(!is_sound(&terms, &[flag, key, any], by_key_alone));
}

#[test]
fn no_certificate_is_taken_to_be_last_or_to_be_a_process() {
    let mut terms = Terms::new();
    let phase = of_certificate(&mut terms, "phase", Sort::Int);
    let (other, any) = (
        terms.var_of(1, Sort::Cert),
        terms.fresh("any", 0, Sort::Cert),
    );
    let other_phase = terms.substitute(phase, &[other]);
    let is_later = terms.less(phase, other_phase);
    let some = terms.exists(1, is_later);
    let some = terms.substitute(some, &[any]);
    let axiom = rules::unfolding(&mut terms, some).unwrap();
    assert_eq!(axiom.statement, terms.implies(some, axiom.reason));
    assert!(is_sound(&terms, &[phase, any], axiom.statement));
    let process = terms.fresh("p", 0, Sort::Proc);
    assert!(rules::instances(&mut terms, some, process).is_empty());
}
