//! The sentences about derived conditions, which every format shares.

use itertools::Itertools;

use crate::driver::Request;
use crate::lang::{Algorithm, Expr, print};
use crate::report::verdicts::Verdict;
use crate::smt::{SolverProgram, StopReason};
use crate::thresholds::{
    Derived, Extent, Label, Need, Optimum, Point, Premise, Standing, Thresholds, Witness,
};

/// A sentence names so many points, and counts the rest.
const LISTED_POINTS: usize = 4;

/// What was asked, and what came of it.
#[derive(Clone, Copy)]
pub(crate) struct Account<'a> {
    pub algorithm: &'a Algorithm,
    pub request: &'a Request,
    pub thresholds: &'a Thresholds,
    pub solver: &'a SolverProgram,
    /// Warnings from before the work began, which a terminal has shown already.
    pub early_warnings: &'a [String],
}

impl Standing {
    pub fn verdict(&self) -> Verdict {
        match self {
            Self::Proved(_) => Verdict::Proved,
            Self::Vacuous(..) => Verdict::Vacuous,
            Self::Unknown(..) => Verdict::Unknown,
        }
    }

    pub fn reason(&self) -> Option<&str> {
        match self {
            Self::Proved(_) => None,
            Self::Vacuous(_, reason) | Self::Unknown(_, reason) => Some(reason),
        }
    }
}

impl Label {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Inside => "inside",
            Self::Violated => "violated",
            Self::Safe => "safe",
            Self::Degenerate => "degenerate",
            Self::Open => "open",
        }
    }

    pub(super) fn meaning(self) -> &'static str {
        match self {
            Self::Inside => "within the condition",
            Self::Violated => "violated by a replayed run",
            Self::Safe => "outside, but proved safe",
            Self::Degenerate => "outside, and safe only because nothing can happen",
            Self::Open => "open, with no run and no proof",
        }
    }
}

impl Derived {
    pub(super) fn points(&self, label: Label) -> impl Iterator<Item = &Point> {
        let labelled = self.map.iter().filter(move |it| it.1 == label);
        labelled.map(|(point, _)| point)
    }

    /// Up to this n, every point of the map that is outside the condition is violated.
    pub(super) fn exact_n(&self) -> i64 {
        let exceptions = self
            .points(Label::Safe)
            .chain(self.points(Label::Degenerate));
        (exceptions.map(|point| point.n() - 1)).fold(self.settled_n, i64::min)
    }
}

impl Account<'_> {
    pub(super) fn name(&self, derived: &Derived) -> &str {
        self.algorithm.property_name(derived.property)
    }

    pub(super) fn formula(&self, formula: &Expr) -> String {
        print::expression(self.algorithm, formula, &[])
    }

    /// The file's own conditions, and the parameters that were set.
    pub(super) fn space(&self) -> Vec<String> {
        let own = self.algorithm.param_conditions.iter();
        let set = self.algorithm.params.iter().zip(&self.request.params);
        let set = set.filter_map(|(name, value)| Some(format!("{name} = {}", value.as_ref()?)));
        own.map(|it| self.formula(it)).chain(set).collect()
    }

    pub(super) fn method(&self) -> String {
        let program = [self.solver.kind().name()].into_iter();
        let program = program.chain(self.solver.known_version()).join(" ");
        let seconds = self.thresholds.elapsed.as_secs_f64();
        format!("{program}, seed {}, {seconds:.2} s", self.request.seed)
    }

    pub(super) fn coordinates<'p>(
        &self,
        point: &'p Point,
    ) -> impl Iterator<Item = (&str, &'p i64)> {
        let params = self.algorithm.params.iter().map(String::as_str);
        ["n"].into_iter().chain(params).zip(&point.0)
    }

    pub(super) fn place(&self, point: &Point) -> String {
        let coordinates = self.coordinates(point);
        (coordinates.map(|(name, value)| format!("{name} = {value}"))).join(", ")
    }

    /// The sentence about one property or all, in two parts: the second is the condition.
    pub(super) fn claim(&self, derived: Option<&Derived>) -> (String, String) {
        let (subject, holds, standing) = match derived {
            Some(derived) => (self.name(derived), "holds", &derived.standing),
            None => ("all of them", "hold", &self.thresholds.joint),
        };
        let how = match standing {
            Standing::Proved(_) => "for every n",
            _ => "only vacuously",
        };
        match standing.condition() {
            None => (
                format!("no condition was found for {subject}"),
                String::new(),
            ),
            Some(it) if it.is_empty() => (format!("{subject} {holds} {how}"), String::new()),
            Some(it) => (
                format!("{subject} {holds} {how} if"),
                it.text(self.algorithm),
            ),
        }
    }

    /// What stands in the way of a proof that means something.
    pub(super) fn caveats(&self, standing: &Standing) -> Vec<String> {
        let conjecture = match standing {
            Standing::Unknown(Some(it), _) => Some(format!(
                "a guess that is not proved, although no run was found against it: {}",
                it.text(self.algorithm)
            )),
            _ => None,
        };
        let reason = standing.reason().map(str::to_owned);
        reason.into_iter().chain(conjecture).collect()
    }

    /// How far the condition is known to be the weakest, and the points that say otherwise.
    pub fn tightness(&self, derived: &Derived) -> Vec<String> {
        if derived.standing.condition().is_none_or(|it| it.is_empty()) {
            return Vec::new();
        }
        let among = match derived.has_unmapped {
            true => " and parameters from -1 to n + 1",
            false => "",
        };
        let (settled, exact) = (derived.settled_n, derived.exact_n());
        let has_violation = derived.points(Label::Violated).any(|it| it.n() <= settled);
        let extent = match (has_violation, exact == settled) {
            (false, _) => "not shown to be exact".to_owned(),
            (_, true) => format!(
                "exact for n <= {exact}{among}: a replayed run violates it at every point outside"
            ),
            (_, false) => format!(
                "for n <= {settled}{among}, a replayed run violates it at every point outside that is not listed as safe"
            ),
        };
        let listed = |label: Label| {
            let points = derived.points(label).collect_vec();
            let named = points.iter().take(LISTED_POINTS).map(|it| self.place(it));
            let more = (points.len() > LISTED_POINTS).then(|| {
                let (more, n) = (points.len() - LISTED_POINTS, points[points.len() - 1].n());
                format!("and {more} more up to n = {n}")
            });
            let list = named.chain(more).join("; ");
            (!points.is_empty()).then(|| format!("{}: {list}", label.meaning()))
        };
        let lists = [Label::Safe, Label::Degenerate, Label::Open].map(listed);
        [extent]
            .into_iter()
            .chain(lists.into_iter().flatten())
            .collect()
    }

    pub(super) fn whereabouts(&self, witness: &Witness) -> String {
        match &witness.inequality {
            Some(it) if witness.is_adjacent => format!("just outside {}", self.formula(it)),
            Some(it) => format!("the nearest found outside {}", self.formula(it)),
            None => "one of the violations".to_owned(),
        }
    }

    pub(super) fn optimum(&self, optimum: &Optimum) -> String {
        let names = optimum.params.iter().map(|&it| &self.algorithm.params[it]);
        let names = names.format(" = ").to_string();
        let (best, relation) = match optimum.is_largest {
            true => ("largest", "<="),
            false => ("smallest", ">="),
        };
        let extent = match &optimum.extent {
            Extent::Bound(bound) => format!("{names} {relation} {}", self.formula(bound)),
            Extent::At(point) => self.place(point),
        };
        format!("{best} {names}: {extent}")
    }

    pub(super) fn premise(&self, premise: &Premise) -> String {
        let need = match &premise.need {
            Need::Needless => "not needed".to_owned(),
            Need::Unsettled => "unsettled".to_owned(),
            Need::Needed(property, _) => {
                format!("needed for {}", self.algorithm.property_name(*property))
            }
        };
        let kind = match premise.is_assumption {
            true => "assumption",
            false => "good phase",
        };
        let line = self.algorithm.source.line(premise.span);
        let formula = self.formula(&premise.formula);
        format!("{need}: {formula} ({kind}, line {line})")
    }

    pub(super) fn notes(&self) -> Vec<String> {
        let stopped = self.thresholds.stopped.map(|reason| match reason {
            StopReason::TimedOut => format!(
                "the limit of {} s ended the work, so this is what was proved by then; `--timeout` raises it",
                self.request.timeout.as_secs_f64()
            ),
            _ => format!("the work was {reason}, so this is what was proved by then"),
        });
        let fault = (self.thresholds.fault.iter()).map(|fault| format!("error: {fault}"));
        fault.chain(stopped).collect()
    }
}
