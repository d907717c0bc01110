//! A whole model: what it can express, its bounds, and its text.

use super::code::{Layout, comment};
use super::induction;
use super::subject::Subject;
use super::writer::Writer;
use crate::driver::Refusal;
use crate::export::Bounds;
use crate::export::integers::{Integers, Range};
use crate::lang::{Algorithm, Base, Expr, ExprKind, Property, Round, Span};
use crate::semantics::{Instance, admits};

/// A set of processes is kept as the bits of one integer.
const MAX_N: usize = 30;

/// SPIN counts the messages in a channel in one byte.
const MAX_MAILBOX: usize = 255;

/// How far the asynchronous model searches from the initial states unless told: interleavings
/// multiply the states of each phase.
const INTERLEAVED_PHASES: usize = 2;

pub(crate) struct Model {
    pub text: String,
    /// The values that it tries, in words.
    pub values: String,
    /// How many phases a search from the initial states covers; `None` is any number.
    pub phases: Option<usize>,
    /// It checks an induction step, unless the macro `INDUCTION` is 0.
    pub inductive: bool,
    /// The number that stands for `none`.
    pub none: i64,
}

/// The model in which all processes take each round together.
pub(crate) fn lockstep(
    algorithm: &Algorithm,
    instance: &Instance,
    bounds: &Bounds,
    properties: &[Property],
) -> Result<String, Refusal> {
    let subject = Subject::for_people(algorithm, instance, bounds, properties);
    Ok(subject.lockstep()?.text)
}

/// The model of interleaved processes, for a file that `wait`s.
pub(crate) fn asynchronous(
    algorithm: &Algorithm,
    instance: &Instance,
    bounds: &Bounds,
    properties: &[Property],
) -> Result<String, Refusal> {
    let subject = Subject::for_people(algorithm, instance, bounds, properties);
    Ok(subject.asynchronous()?.text)
}

fn refuse<T>(message: impl Into<String>, span: Option<Span>) -> Result<T, Refusal> {
    let message = message.into();
    Err(Refusal { message, span })
}

impl<'a> Subject<'a> {
    pub fn lockstep(&self) -> Result<Model, Refusal> {
        let formulas = self.formulas();
        let mut writer = Writer::new(self, self.integers(&formulas)?, &formulas);
        let body = writer.lockstep();
        self.assemble(writer, &body, false)
    }

    pub fn asynchronous(&self) -> Result<Model, Refusal> {
        let bounds = &Bounds {
            phases: self.bounds.phases.or(Some(INTERLEAVED_PHASES)),
            ..*self.bounds
        };
        Subject { bounds, ..*self }.interleaved()
    }

    fn interleaved(&self) -> Result<Model, Refusal> {
        let mut formulas = self.formulas();
        let mut integers = self.integers(&formulas)?;
        self.fits_asynchronous()?;
        let mut inductive = false;
        if let Some(hints) = self.hints() {
            let with_hints = [&formulas[..], &hints].concat();
            let listable = self.integers(&with_hints).ok();
            if let Some(listable) = listable.filter(induction::can_list_states) {
                (formulas, integers, inductive) = (with_hints, listable, true);
            }
        }
        let mut writer = Writer::new(self, integers, &formulas);
        let body = writer.interleaved(inductive);
        self.assemble(writer, &body, inductive)
    }

    /// Refuses what has a meaning only when all processes take a round together.
    pub fn fits_asynchronous(&self) -> Result<(), Refusal> {
        let algorithm = self.algorithm;
        let lockstep = "the lockstep model (`--to promela`)";
        let cannot = |feature: &str, advice: &str, span| {
            let message = format!("the asynchronous model cannot express {feature}; {advice}");
            refuse(format!("{message}use {lockstep}"), span)
        };
        if !algorithm.waits() {
            return cannot("an algorithm that has no `wait`", "", None);
        }
        if algorithm.corruptible {
            return cannot("`messages corruptible`", "", None);
        }
        let faults = &algorithm.faults;
        if let Some(bound) = faults.crash.as_ref().or(faults.byzantine.as_ref()) {
            return cannot("`faults`", "", Some(bound.span));
        }
        let mut assumptions = algorithm.assumptions.iter();
        if let Some(assumption) = assumptions.find(|formula| !formula.rounds_read().is_empty()) {
            return cannot("an `assume` about heard-of sets", "", Some(assumption.span));
        }
        if self.instance.n.saturating_mul(algorithm.rounds.len()) > MAX_MAILBOX {
            let feature = format!("more than {MAX_MAILBOX} messages a phase for one process");
            return cannot(&feature, "lower n, or ", None);
        }
        let advice = "leave it out with --property, or ";
        if let Some(good) = self.good_phases().first() {
            return cannot("`termination`", advice, Some(good.formula.span));
        }
        match self.user_properties().next() {
            Some((name, formula)) => {
                cannot(&format!("`property {name}`"), advice, Some(formula.span))
            }
            None => Ok(()),
        }
    }

    /// The file's own properties that are checked, or on which `defined` hangs.
    fn user_properties(&self) -> impl Iterator<Item = (&'a str, &'a Expr)> {
        let checks = |property| self.properties.contains(&property);
        let all = self.algorithm.properties.iter().enumerate();
        all.filter(move |(index, property)| {
            checks(Property::User(*index))
                || (checks(Property::Defined) && !property.formula.is_total())
        })
        .map(|(_, property)| (property.name.as_str(), &property.formula))
    }

    fn formulas(&self) -> Vec<&'a Expr> {
        (self.algorithm.assumptions.iter())
            .chain(&self.algorithm.initially)
            .chain(self.good_phases().iter().map(|good| &good.formula))
            .chain(self.user_properties().map(|(_, formula)| formula))
            .collect()
    }

    /// The hints for an induction, if they can carry the properties.
    fn hints(&self) -> Option<Vec<&'a Expr>> {
        let hints = &self.algorithm.hints;
        let mut formulas: Vec<&Expr> = hints.invariants.iter().collect();
        if self.properties.contains(&Property::Agreement) {
            formulas.push(hints.locked.as_ref()?);
        }
        // The induction tries only the first process as a shared coordinator.
        let mut parts = self.algorithm.expressions().flat_map(Expr::descendants);
        let reads_ranks = parts.any(|part| matches!(part.kind, ExprKind::Rank(_)));
        (!reads_ranks && !self.properties.contains(&Property::Unanimity)).then_some(formulas)
    }

    fn integers(&self, formulas: &[&Expr]) -> Result<Integers, Refusal> {
        let n = self.instance.n;
        if !(1..=MAX_N).contains(&n) {
            let message = format!("a PROMELA model has 1 to {MAX_N} processes, not {n}");
            return refuse(message, None);
        }
        if let Err(span) = admits(self.algorithm, self.instance) {
            let message = format!("the parameters break this condition at n = {n}");
            return refuse(message, Some(span));
        }
        Integers::analyse(self.algorithm, self.instance, self.bounds, formulas)
    }

    fn values(&self, integers: &Integers) -> String {
        let span = |range: Range| format!("{}..{}", range.low, range.high);
        let mut words = format!("inputs {}", span(integers.inputs));
        let how = match self.algorithm.faults.byzantine {
            Some(_) => "forged",
            None => "corrupted",
        };
        for (base, name, range) in [
            (Base::Value, "values", integers.forged_values),
            (Base::Int, "integers", integers.forged_ints),
        ] {
            let mut fields = self.algorithm.rounds.iter().flat_map(Round::fields);
            if self.algorithm.has_arbitrary_messages() && fields.any(|it| it.value.ty.base == base)
            {
                words += &format!(", {how} {name} {}", span(range));
            }
        }
        words
    }

    fn assemble(&self, writer: Writer, body: &str, inductive: bool) -> Result<Model, Refusal> {
        if let Some(refusal) = writer.refusal {
            return Err(refusal);
        }
        let mut model = Model {
            text: String::new(),
            values: self.values(&writer.integers),
            phases: writer.integers.phases,
            inductive,
            none: writer.none,
        };
        let mut layout = Layout::default();
        for line in self.introduction(&model, writer.asynchronous) {
            layout.line(comment(&line));
        }
        layout.line("");
        for (switch, present) in [("INDUCTION", inductive), ("CRASHES", writer.asynchronous)] {
            if present {
                layout.line(format!("#ifndef {switch}\n#define {switch} 1\n#endif"));
            }
        }
        writer.symbols.lay_out(&mut layout);
        model.text = format!("{}\n{body}", layout.text);
        Ok(model)
    }

    fn introduction(&self, model: &Model, asynchronous: bool) -> Vec<String> {
        let algorithm = self.algorithm;
        let params = algorithm.params.iter().zip(&self.instance.params);
        let params = params.map(|(name, value)| format!(", {name} = {value}"));
        let names = self.properties.iter();
        let names: Vec<&str> = names.map(|&one| algorithm.property_name(one)).collect();
        let style = match asynchronous {
            true => "as asynchronous processes",
            false => "in lockstep",
        };
        let mut lines = vec![
            format!(
                "{} {style}, for n = {}{}. Written by heardof from {}.",
                algorithm.name,
                self.instance.n,
                params.collect::<String>(),
                algorithm.source.name()
            ),
            format!("Checks: {}.", names.join(", ")),
            format!(
                "Bounds of a search from the initial states: {}.",
                model.bounds()
            ),
            "Processes count from 0 and are shown from p1; a set of them is one bit for each."
                .into(),
            "To verify: spin -a FILE && cc -O2 -DSAFETY -o pan pan.c && ./pan -b -m1000000".into(),
            "If that reports `depth limit reached`, the search is incomplete: raise -m.".into(),
            "To simulate: spin -T -u20000 FILE".into(),
        ];
        if asynchronous {
            lines.push("With spin -DCRASHES=0 no process crashes: good for a simulation.".into());
        }
        if model.inductive {
            lines.extend([
                "It checks one phase from every state that the hints allow, and that they hold again.".into(),
                "With spin -DINDUCTION=0 it searches from the initial states, for real failures.".into(),
            ]);
        }
        lines
    }
}

impl Model {
    /// What a search from the initial states covers, in words.
    pub fn bounds(&self) -> String {
        format!("{}, {}", self.values, self.extent())
    }

    pub fn extent(&self) -> String {
        match self.phases {
            None => "any number of phases".into(),
            Some(1) => "1 phase".into(),
            Some(phases) => format!("{phases} phases"),
        }
    }
}
