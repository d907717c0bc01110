//! Faulty processes and certificates, on runs that are spelt out.

use std::sync::Arc;

use fastrand::Rng;

use super::*;
use crate::lang::{Algorithm, Int, Property, Source, check_hint, load};

fn loaded(text: &str) -> Algorithm {
    load(Source::new("test", text)).unwrap_or_else(|errors| panic!("{errors}"))
}

fn int(number: i32) -> Value {
    Value::Int(number.into())
}

/// Everybody hears everybody. The inputs are 0, 1, 2 and 3.
fn run_of(algorithm: &Algorithm, phases: usize, faulty: &[(Process, Fault)]) -> Run {
    let choices = PhaseChoices {
        coordinators: Vec::new(),
        rounds: vec![vec![Turn::hearing_all(4); 4]; algorithm.rounds.len()],
    };
    Run {
        instance: Instance {
            n: 4,
            params: Vec::new(),
        },
        start: Start::Inputs((0..4).map(Int::from).collect()),
        faulty: faulty.iter().copied().collect(),
        phases: vec![choices; phases],
    }
}

/// In one round, p4 tells each of the others the fields that are given for it.
fn tell(run: &mut Run, (phase, round): (usize, usize), lies: [Vec<Value>; 3]) {
    for (turn, lie) in run.phases[phase].rounds[round].iter_mut().zip(lies) {
        turn.lies.insert(3, lie);
    }
}

#[track_caller]
fn ends_with(algorithm: &Algorithm, run: &Run, formula: &str) {
    let execution = execute(algorithm, run).unwrap();
    let hint = check_hint(algorithm, formula, None).unwrap();
    let end = execution.states.last().unwrap();
    assert!(
        holds(algorithm, &run.instance, end, &hint, None),
        "{formula} in {end:?}"
    );
}

#[track_caller]
fn is_refused(algorithm: &Algorithm, run: &Run, edit: impl FnOnce(&mut Run), reason: &str) {
    let mut run = run.clone();
    edit(&mut run);
    let said = execute(algorithm, &run).unwrap_err().to_string();
    assert!(said.contains(reason), "{said}");
}

#[test]
fn a_crashing_process_reaches_some_and_then_does_nothing() {
    let algorithm = loaded(
        "algorithm A faults 1 crash assume synchronous var got: int := 0
         round r { send () to all  got := got + count(inbox) }",
    );
    let mut run = run_of(&algorithm, 2, &[(0, Fault::Crash)]);
    ends_with(
        &algorithm,
        &run,
        "forall p in procs: p.got = 8 and not p.crashed",
    );
    run.phases[0].rounds[0][0].crashes = true;
    run.phases[0].rounds[0][1].missed.insert(0);
    let got = "forall p in procs: p.got = if p.crashed then 0 else if rank(p) = 2 then 6 else 7";
    ends_with(&algorithm, &run, got);
    ends_with(
        &algorithm,
        &run,
        "count(correct) = 3 and forall p in faulty: p.crashed",
    );
    let refused = |edit: fn(&mut Run), reason| is_refused(&algorithm, &run, edit, reason);
    refused(
        |it| it.phases[1].rounds[0][0].crashes = true,
        "crashed already",
    );
    refused(
        |it| it.phases[1].rounds[0][2].crashes = true,
        "p3: it crashes, but",
    );
    refused(
        |it| _ = it.phases[1].rounds[0][2].missed.insert(0),
        "does not crash in this round",
    );
    refused(
        |it| _ = it.faulty.insert(2, Fault::Crash),
        "p1, p3, but the bound `1` (line 1) allows 1",
    );
    refused(
        |it| _ = it.faulty.insert(2, Fault::Byzantine),
        "declares no such faults",
    );
    refused(
        |it| _ = it.phases[1].rounds[0][2].heard.remove(&0),
        "`synchronous`",
    );
}

#[test]
fn a_byzantine_process_runs_nothing_and_tells_each_what_it_likes() {
    let algorithm = loaded(
        "algorithm A faults n/3 byzantine var x: value := input
         round r { send x to self when false  if some m in inbox { x := m.x  decide x } }
         termination { eventually synchronous and consistent(r) }",
    );
    let mut run = run_of(&algorithm, 1, &[(3, Fault::Byzantine)]);
    is_refused(&algorithm, &run, |_| {}, "nothing says what arrives");
    tell(&mut run, (0, 0), [3, 3, 3].map(|it| vec![int(it)]));
    ends_with(
        &algorithm,
        &run,
        "forall p in procs: p.x = 3 and (p.decision = none) = (p in faulty)",
    );
    let judged = |run: &Run, property| {
        let execution = execute(&algorithm, run).unwrap();
        (
            execution.phases[0].good[0],
            execution.violation(&algorithm, property).is_some(),
        )
    };
    // Only the liar has the input 3, and only the liar is undecided.
    assert_eq!(judged(&run, Property::Validity), (true, true));
    assert_eq!(judged(&run, Property::Termination), (true, false));
    tell(&mut run, (0, 0), [1, 1, 2].map(|it| vec![int(it)]));
    assert_eq!(judged(&run, Property::Agreement), (false, true));
    assert_eq!(judged(&run, Property::Unanimity), (false, false));
    run.start = Start::Inputs([1, 1, 1, 2].map(Int::from).into());
    assert_eq!(judged(&run, Property::Unanimity), (false, true));
    let refused = |edit: fn(&mut Turn), reason| {
        is_refused(
            &algorithm,
            &run,
            |it| edit(&mut it.phases[0].rounds[0][0]),
            reason,
        );
    };
    refused(
        |it| _ = it.lies.insert(1, vec![int(0)]),
        "p2 lies to it, but is not Byzantine",
    );
    refused(
        |it| _ = it.lies.insert(3, vec![Value::None]),
        "another type",
    );
    refused(|it| _ = it.heard.remove(&3), "not in the heard-of set");
}

#[test]
fn an_assumption_of_consistency_is_about_inboxes() {
    let algorithm =
        loaded("algorithm A assume consistent(r) round r { send () to all when rank(self) < 3 }");
    let mut run = run_of(&algorithm, 1, &[]);
    run.phases[0].rounds[0][0].heard.remove(&2);
    ends_with(&algorithm, &run, "phase = 2");
    let lose = |it: &mut Run| _ = it.phases[0].rounds[0][0].heard.remove(&1);
    is_refused(&algorithm, &run, lose, "`consistent(r)`");
}

const CERTIFYING: &str = "algorithm A faults 1 byzantine
    certificate Q from vote where signers >= 3
    var own: Q? := none var shown: Q? := none var kinds: int := 0
    round vote {
      send (v: if rank(self) < 3 then 7 else 8) to all
      if some c in Q(inbox) { own := c }
      kinds := count(Q(inbox))
    }
    round show { send own to all  if some m in inbox where rank(m.from) = 4 { shown := m.own } }";

fn certificate(phase: i32, v: i32) -> Vec<Value> {
    let (phase, fields) = (phase.into(), vec![int(v)]);
    vec![Value::Certificate(Arc::new(Certified {
        kind: 0,
        phase,
        fields,
    }))]
}

#[test]
fn a_certificate_exists_once_enough_have_sent_it_and_no_other_can_be_shown() {
    let algorithm = loaded(CERTIFYING);
    let mut run = run_of(&algorithm, 1, &[(3, Fault::Byzantine)]);
    tell(&mut run, (0, 0), [8, 8, 8].map(|it| vec![int(it)]));
    tell(&mut run, (0, 1), [(); 3].map(|()| certificate(1, 7)));
    ends_with(
        &algorithm,
        &run,
        "forall p in correct: p.own = none and p.shown in Q",
    );
    ends_with(&algorithm, &run, "forall c in Q: c.v = 7 and c.phase = 1");
    tell(&mut run, (0, 0), [7, 8, 8].map(|it| vec![int(it)]));
    let held = "forall p in correct: (p.own = p.shown) = (rank(p) = 1) and p.kinds = if rank(p) = 1 then 1 else 0";
    ends_with(&algorithm, &run, held);
    for (phase, v) in [(1, 8), (2, 7)] {
        let forge = |it: &mut Run| tell(it, (0, 1), [(); 3].map(|()| certificate(phase, v)));
        is_refused(&algorithm, &run, forge, "from p4 forges a `Q`");
    }
}

#[test]
fn enough_byzantine_processes_make_every_certificate() {
    let algorithm = loaded(&CERTIFYING.replace(">= 3", ">= 1"));
    let mut run = run_of(&algorithm, 1, &[(3, Fault::Byzantine)]);
    tell(&mut run, (0, 0), [8, 8, 8].map(|it| vec![int(it)]));
    tell(&mut run, (0, 1), [(); 3].map(|()| certificate(90, -5)));
    ends_with(
        &algorithm,
        &run,
        "forall p in correct: p.kinds = 2 and p.shown in Q",
    );
    ends_with(&algorithm, &run, "forall c in Q: c.phase >= 1");
    ends_with(
        &algorithm,
        &run,
        "exists c in Q: c.phase = phase + 40 and c.v > 1000",
    );
}

/// Random phases carry their own state forward, and inference trusts it without a replay.
#[test]
fn random_phases_replay_to_the_state_that_they_report_from_any_start() {
    let mixed = CERTIFYING.replace("1 byzantine", "1 byzantine, 1 crash messages corruptible")
        + " assume phase = 2 => consistent(show)";
    let forgeable = CERTIFYING.replace(">= 3", ">= 1");
    let mut rng = Rng::with_seed(3);
    let (mut crashes, mut lies) = (0, 0);
    for algorithm in [&mixed, &forgeable, CERTIFYING].map(loaded) {
        for _ in 0..200 {
            let instance = run_of(&algorithm, 0, &[]).instance;
            let faulty = random_faulty(&algorithm, &instance, &mut rng);
            let inputs = random_inputs(&algorithm, 4, &mut rng);
            let mut state = initial_state(&algorithm, &instance, &inputs, &faulty).unwrap();
            while let Some((choices, outcome)) =
                random_phase(&algorithm, &instance, &state, None, &mut rng)
                && state.phase < 4.into()
            {
                for turn in choices.rounds.iter().flatten() {
                    crashes += usize::from(turn.crashes);
                    lies += turn.lies.len();
                }
                let run = Run {
                    instance: instance.clone(),
                    start: Start::Assumed(state),
                    faulty: faulty.clone(),
                    phases: vec![choices],
                };
                state = outcome.state;
                assert_eq!(execute(&algorithm, &run).unwrap().states[1], state);
            }
        }
    }
    assert!(crashes > 50 && lies > 1000, "{crashes}, {lies}");
}

#[test]
fn shrinking_keeps_only_the_faults_that_matter() {
    let algorithm = loaded(
        "algorithm A faults 2 byzantine, 1 crash inputs 0..0 assume synchronous
         round r { send (x: input) to all  if phase = 2 { decide max(m.x for m in inbox) } }",
    );
    let instance = Instance {
        n: 5,
        params: Vec::new(),
    };
    let mut rng = Rng::with_seed(1);
    let runs = std::iter::repeat_with(|| random_run(&algorithm, &instance, 4, &mut rng).unwrap());
    let breaks = |run: &Run| {
        execute(&algorithm, run)
            .unwrap()
            .violation(&algorithm, Property::Unanimity)
            .is_some()
    };
    for run in runs.filter(breaks).take(20) {
        let small = shrink(&algorithm, run, Property::Unanimity);
        let turns = small
            .phases
            .iter()
            .flat_map(|it| it.rounds.iter().flatten());
        let lies: Vec<_> = turns.flat_map(|turn| turn.lies.values()).collect();
        assert_eq!(
            (small.faulty.len(), lies),
            (1, vec![&vec![int(1)]]),
            "{small:?}"
        );
    }
}
