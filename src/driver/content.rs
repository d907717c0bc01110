//! What a claim lacks to have content, in the user's terms.

use super::outcome::{Doubt, Remark};
use super::request::Size;
use crate::budget::content::SUSPICIOUS_N;
use crate::lang::{Algorithm, Int, Property, Span};
use crate::search::{Gap, Need};

#[derive(Clone, Default)]
pub(super) struct Content {
    pub lacks: Vec<Lack>,
    pub gaps: Vec<Gap>,
    /// Why the inquiry ended before its own limits did.
    pub cut: Option<(Doubt, Remark)>,
}

/// A goal that runs do not reach, or not at every large n.
#[derive(Clone)]
pub(super) struct Lack {
    pub need: Need,
    pub span: Option<Span>,
    /// The largest n at which a run was seen to reach it, or 0.
    pub seen: u64,
    /// It is proved that no run does above that n.
    pub is_certain: bool,
    pub phase: Phase,
}

/// Which phase the assumptions must admit.
#[derive(Clone, PartialEq)]
pub(super) enum Phase {
    First,
    Numbered(Int),
    Late,
}

impl Content {
    fn fatal(&self, property: Property) -> impl Iterator<Item = &Lack> {
        (self.lacks.iter()).filter(move |lack| lack.is_fatal() && lack.need.concerns(property))
    }

    /// Why the claim is empty, if it is.
    pub fn emptiness(&self, algorithm: &Algorithm, property: Property) -> Option<Remark> {
        let lack = self.fatal(property).find(|lack| lack.is_certain)?;
        Some(lack.remark(lack.denial(algorithm)))
    }

    /// Why a proof cannot be called one yet: with more time, the claim might turn out empty.
    pub fn doubt(&self, algorithm: &Algorithm, property: Property) -> Option<(Doubt, Remark)> {
        let ((doubt, cut), lack) = (self.cut.as_ref()?, self.fatal(property).next()?);
        let wish = lack.wish(algorithm);
        let message = format!(
            "there is a proof, but it may be vacuous: it is unsettled whether {wish} ({})",
            cut.message
        );
        Some((*doubt, lack.remark(message)))
    }

    /// What narrows a claim that is not known to be empty, or may explain why it is open.
    pub fn warnings(
        &self,
        algorithm: &Algorithm,
        (size, property): (Size, Property),
        is_proved: bool,
    ) -> Vec<Remark> {
        let lacks = self.lacks.iter();
        let lacks = lacks.filter(|it| it.need.concerns(property) && (is_proved || it.is_certain));
        let gaps = (self.gaps.iter()).filter(|gap| is_proved && gap.narrows(property));
        let gaps = gaps.map(|gap| Remark {
            span: Some(gap.span),
            ..Remark::new(gap.message())
        });
        let warnings = lacks.filter_map(|lack| lack.warning(algorithm, size));
        warnings.chain(gaps).collect()
    }
}

impl Lack {
    pub fn is_fatal(&self) -> bool {
        self.need.is_essential() && self.seen == 0 && self.phase == Phase::First
    }

    /// It is about the file, whatever n and parameters were asked for.
    pub fn is_dead_code(&self) -> bool {
        matches!(self.need, Need::Branch | Need::Send)
    }

    pub fn warning(&self, algorithm: &Algorithm, size: Size) -> Option<Remark> {
        let (wish, seen) = (self.wish(algorithm), self.seen);
        let message = match (self.is_certain, seen) {
            (true, 0) => self.denial(algorithm),
            (true, 1) => format!("{wish} only at n = 1"),
            (true, _) => format!("{wish} only at n <= {seen}"),
            _ if self.is_dead_code() => return None,
            (_, 0) => format!("it is unsettled whether {wish}, so a proof may be vacuous"),
            (_, ..=SUSPICIOUS_N) => format!(
                "it is unsettled whether {wish} at any n > {seen}, so a proof may be vacuous there"
            ),
            _ => return None,
        };
        let size = if self.is_dead_code() { Size::All } else { size };
        Some(Remark {
            sizes: Vec::from_iter((seen == 0).then_some(size)),
            ..self.remark(message)
        })
    }

    fn remark(&self, message: String) -> Remark {
        Remark {
            span: self.span,
            ..Remark::new(message)
        }
    }

    fn wish(&self, algorithm: &Algorithm) -> String {
        match (self.need, &self.phase) {
            (Need::Parameters, _) => "the parameter conditions can hold".into(),
            (Need::Run, Phase::First) => "the assumptions admit a run".into(),
            (Need::Run, Phase::Numbered(it)) => format!("the assumptions can hold in phase {it}"),
            (Need::Run, Phase::Late) => "the assumptions can hold in late phases".into(),
            (Need::GoodPhases, _) => "the good phases can happen".into(),
            (Need::Decision, _) => "a `decide` can run".into(),
            (Need::Premise(index), _) => {
                let name = &algorithm.properties[index].name;
                format!("this premise of `{name}` can hold")
            }
            (Need::Wait, _) => "a process can get past this `wait`".into(),
            (Need::Branch, _) => "a run reaches this branch".into(),
            (Need::Send, _) => "this message is ever sent".into(),
        }
    }

    fn denial(&self, algorithm: &Algorithm) -> String {
        match (self.need, &self.phase) {
            (Need::Parameters, _) => "the parameter conditions cannot hold".into(),
            (Need::Run, Phase::First) => "the assumptions admit no run".into(),
            (Need::Run, Phase::Numbered(it)) => format!(
                "no run goes past phase {}, as the assumptions cannot hold in phase {it}",
                it - Int::ONE
            ),
            (Need::Run, Phase::Late) => {
                "every run ends, as the assumptions cannot hold in late phases".into()
            }
            (Need::GoodPhases, _) => "the good phases cannot happen".into(),
            (Need::Decision, _) => "no `decide` can ever run".into(),
            (Need::Premise(index), _) => {
                let name = &algorithm.properties[index].name;
                format!("this premise of `{name}` never holds, so nothing is claimed under it")
            }
            (Need::Wait, _) => "no process ever gets past this `wait`".into(),
            (Need::Branch, _) => "no run reaches this branch".into(),
            (Need::Send, _) => "this message is never sent".into(),
        }
    }
}
