//! Whether there is anything for a proof to be about.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::prover::Prover;
use super::setting::Setting;
use super::{Remark, Request};
use crate::kernel::{Claim, Kernel};
use crate::lang::{Algorithm, Property, Span, StmtKind};
use crate::search::{Inquiry, Need, conditions};

/// The needs that have no witness: with the reason where there can be none.
#[derive(Clone, Default)]
pub(super) struct Vacuity(pub BTreeMap<Need, Option<Remark>>);

impl Vacuity {
    pub fn of(kernel: &Kernel, request: &Request, setting: Setting) -> Self {
        let algorithm = kernel.algorithm();
        let is_impossible = |need| {
            if need == Need::Decision {
                let prover = Prover {
                    kernel,
                    params: &request.params,
                    written: &[],
                    setting,
                    board: None,
                    infers: true,
                };
                return !prover.prove(&[Claim::NeverDecides]).theorems.is_empty();
            }
            let mut model = kernel.model().clone();
            let facts = conditions(&mut model.encoder, need);
            setting.is_impossible(&model, facts)
        };
        let scope = setting.scope(algorithm, &request.params);
        let unmet = Inquiry::unmet(scope, &request.properties, &is_impossible).into_iter();
        Self(
            unmet
                .map(|(need, is_refuted)| (need, is_refuted.then(|| reason(algorithm, need))))
                .collect(),
        )
    }

    pub fn reason(&self, property: Property) -> Option<&Remark> {
        self.0
            .iter()
            .filter(|(need, _)| need.concerns(property))
            .find_map(|(_, reason)| reason.as_ref())
    }

    pub fn warning(&self, property: Property) -> Option<Remark> {
        let need = self.0.keys().find(|need| need.concerns(property))?;
        Some(Remark::new(format!(
            "it is unsettled whether {}, so a proof may be vacuous",
            need.wish()
        )))
    }
}

fn reason(algorithm: &Algorithm, need: Need) -> Remark {
    let decides = || {
        algorithm
            .statements()
            .into_iter()
            .filter(|statement| matches!(statement.kind, StmtKind::Decide(_)))
    };
    let (message, spans) = match need {
        Need::Parameters => (
            "the parameter conditions cannot hold",
            algorithm
                .param_conditions
                .iter()
                .map(|condition| condition.span)
                .collect_vec(),
        ),
        Need::Run => (
            "the assumptions admit no run",
            algorithm
                .assumptions
                .iter()
                .map(|assumption| assumption.span)
                .collect(),
        ),
        Need::GoodPhases => (
            "the good phases cannot happen",
            algorithm
                .good_phases
                .iter()
                .map(|good| good.formula.span)
                .collect(),
        ),
        Need::Decision => (
            "no `decide` can ever run",
            decides().take(1).map(|statement| statement.span).collect(),
        ),
    };
    Remark {
        span: spans.into_iter().reduce(Span::to),
        ..Remark::new(message)
    }
}
