//! Derived conditions for the HTML page: the table, the region of each property, and the runs.

use itertools::Itertools;

use super::region::regions;
use super::words::Account;
use crate::driver::Size;
use crate::report::runs::{Claim, Overview, Row, Story, illustrated_html};
use crate::report::verdicts::sizes_text;
use crate::thresholds::{Derived, Witness};

pub(crate) fn page(account: Account) -> String {
    let (algorithm, thresholds) = (account.algorithm, account.thresholds);
    let joint = (thresholds.properties.len() > 1).then_some(None);
    let subjects = thresholds.properties.iter().map(Some).chain(joint);
    let mut rows = subjects.map(|it| condition_row(account, it)).collect_vec();
    let witnesses = thresholds.properties.iter().flat_map(|it| &it.witnesses);
    // The page numbers the different runs in the order of its rows.
    let (mut stories, mut links) = (Vec::<Story>::new(), Vec::new());
    for witness in witnesses {
        let row = witness_row(account, witness);
        for story in row.claims.iter().filter_map(|(_, it)| it.run.as_ref()) {
            let position = stories.iter().position(|known| known == story);
            links.push((witness, 1 + position.unwrap_or(stories.len())));
            stories.extend(position.is_none().then(|| story.clone()));
        }
        rows.push(row);
    }
    let optima = thresholds.optima.iter().map(|it| account.optimum(it));
    let premises = thresholds.premises.iter().map(|it| account.premise(it));
    let early = account.early_warnings.iter().map(|it| (it.as_str(), None));
    let warnings = thresholds.warnings.iter().map(|it| (&*it.message, it.span));
    let overview = Overview {
        setting: [account.space(), vec![account.method()]].concat(),
        rows,
        notes: optima.chain(premises).chain(account.notes()).collect(),
        warnings: early.chain(warnings).collect(),
        ..Overview::default()
    };
    illustrated_html(algorithm, &overview, &regions(account, &links))
}

fn condition_row(account: Account, derived: Option<&Derived>) -> Row {
    let standing = derived.map_or(&account.thresholds.joint, |it| &it.standing);
    let (head, condition) = account.claim(derived);
    let mut lines = vec![format!("{head} {condition}")];
    lines.extend(account.caveats(standing));
    lines.extend(derived.iter().flat_map(|it| account.tightness(it)));
    let claim = Claim {
        n: Size::All,
        property: derived.map_or("all of them", |it| account.name(it)).into(),
        verdict: standing.verdict(),
        reason: lines.join("\n"),
        run: None,
        span: None,
    };
    Row {
        sizes: sizes_text([Size::All]),
        how: String::new(),
        claims: vec![(String::new(), claim)],
    }
}

fn witness_row(account: Account, witness: &Witness) -> Row {
    let size = Size::Fixed(witness.run.instance.n as u64);
    let claim = Claim::violated(account.algorithm, size, witness.broken, &witness.run);
    Row {
        sizes: sizes_text([size]),
        how: account.whereabouts(witness),
        claims: vec![(account.place(&witness.point), claim)],
    }
}
