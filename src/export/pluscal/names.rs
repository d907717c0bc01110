//! The file's own names, changed only where TLA+ or the module needs them otherwise.

use std::collections::BTreeSet;

use crate::export::ascii::identifier;
use crate::lang::{Algorithm, Expr, Property};

const KEYWORDS: &str = "\
    ACTION ASSUME ASSUMPTION AXIOM BOOLEAN BY CASE CHOOSE CONSTANT CONSTANTS COROLLARY DEF \
    DEFINE DEFS DOMAIN ELSE ENABLED EXCEPT EXTENDS FALSE HAVE HIDE IF IN INSTANCE LAMBDA LEMMA \
    LET LOCAL MODULE NEW OBVIOUS OMITTED ONLY OTHER PICK PROOF PROPOSITION PROVE QED RECURSIVE \
    STATE STRING SUBSET SUFFICES TAKE TEMPORAL THEN THEOREM TRUE UNCHANGED UNION USE VARIABLE \
    VARIABLES WITH WITNESS \
    ALIAS CHECK_DEADLOCK CONSTRAINT CONSTRAINTS ACTION_CONSTRAINT ACTION_CONSTRAINTS INIT \
    INVARIANT INVARIANTS NEXT POSTCONDITION PROPERTIES PROPERTY SPECIFICATION SYMMETRY TYPE \
    TYPE_CONSTRAINT VIEW \
    algorithm assert await begin call define do either else elsif end fair goto if macro or \
    print procedure process return self skip then variable variables when while with";

/// TLC has code of its own for modules of these names.
const STANDARD_MODULES: &str = "\
    Bags FiniteSets Integers Json Naturals Randomization RealTime Reals Sequences TLC TLCExt \
    Toolbox";

/// What the standard modules, the translator and this exporter define. Sequences counts, since
/// FiniteSets loads it and TLC then replaces its operators by name.
const DEFINED: &str = "\
    Cardinality Int IsFiniteSet Nat Append Head Len SelectSeq Seq SubSeq Tail \
    Done Error Init Next ProcSet Spec Terminating Termination defaultInitValue pc stack vars \
    After AfterLast AtPhaseStart Bag Broadcast EndPhase From Inputs Local Max Min MostFrequent \
    Network Participant Range Rank Runs Senders Signed StartPhase View \
    agreement blocked chosen coord decided decision defined finished forged good halted heard \
    inbox input intact mail n none phase procs reached stamps termination turn unanimity \
    undefined validity";

/// What the exporter also defines for a file with `faults`, and for one with `consistent`.
const WITH_FAULTS: &str = "Faults Honest Those crashed crashes crashing fault missed";
const WITH_CONSISTENCY: &str = "common consistent";

/// The first two mean fairness in TLA+; the others start names that are made from the file's.
const PREFIXES: &str = "WF_ SF_ Forged_ HO_ Held_ Receive_ SHO_ Send_ Step_ Suspected_";

fn listed(list: &str, name: &str) -> bool {
    list.split(' ').any(|word| word == name)
}

pub(super) struct Names {
    taken: BTreeSet<String>,
    pub params: Vec<String>,
    pub vars: Vec<String>,
    /// By enumeration.
    pub constants: Vec<Vec<String>>,
    properties: Vec<String>,
    /// Only ever used after a prefix.
    pub rounds: Vec<String>,
    /// By round.
    pub fields: Vec<Vec<String>>,
}

impl Names {
    pub fn new(algorithm: &Algorithm) -> Self {
        let mut consistent = algorithm.expressions().flat_map(Expr::consistent_rounds);
        let lists = [
            Some(DEFINED),
            algorithm.faults.exist().then_some(WITH_FAULTS),
            consistent.next().map(|_| WITH_CONSISTENCY),
        ];
        let taken = lists.into_iter().flatten().flat_map(|it| it.split(' '));
        let mut taken = taken.map(String::from).collect();
        let params = claim(&mut taken, &algorithm.params);
        let vars = claim(&mut taken, algorithm.vars.iter().map(|var| &var.name));
        let constants = algorithm.enums.iter();
        let constants = constants
            .map(|it| claim(&mut taken, &it.constants))
            .collect();
        let properties = claim(&mut taken, algorithm.properties.iter().map(|it| &it.name));
        let rounds = algorithm.rounds.iter();
        let fields = rounds.clone().map(|round| {
            let fields = round.fields().iter();
            claim(&mut ["from".into()].into(), fields.map(|field| &field.name))
        });
        Self {
            taken,
            params,
            vars,
            constants,
            properties,
            fields: fields.collect(),
            rounds: claim(&mut BTreeSet::new(), rounds.map(|round| &round.name)),
        }
    }

    /// A name like `wanted` that is neither declared in the module nor `bound`.
    pub fn unused(&self, wanted: &str, bound: impl Fn(&str) -> bool) -> String {
        spelled(wanted, |name| self.taken.contains(name) || bound(name))
    }

    pub fn property<'a>(&'a self, algorithm: &'a Algorithm, property: Property) -> &'a str {
        match property {
            Property::User(index) => &self.properties[index],
            _ => algorithm.property_name(property),
        }
    }
}

/// `wanted` itself, if a module can have that name.
pub(super) fn module_name(wanted: &str) -> String {
    spelled(wanted, |name| listed(STANDARD_MODULES, name))
}

fn claim<'a>(
    taken: &mut BTreeSet<String>,
    wanted: impl IntoIterator<Item = &'a String>,
) -> Vec<String> {
    let claimed = wanted.into_iter().map(|wanted| {
        let name = spelled(wanted, |name| taken.contains(name));
        taken.insert(name.clone());
        name
    });
    claimed.collect()
}

fn spelled(wanted: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut name = identifier(wanted);
    let mut prefixes = PREFIXES.split(' ');
    if prefixes.any(|prefix| name.starts_with(prefix)) || !name.starts_with(char::is_alphabetic) {
        name.insert(0, 'u');
    }
    let stem = name.clone();
    for number in 2.. {
        if !listed(KEYWORDS, &name) && !is_taken(&name) {
            break;
        }
        name = format!("{stem}{number}");
    }
    name
}
