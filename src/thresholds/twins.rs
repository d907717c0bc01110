//! Larger runs from smaller ones. A twin has a process's input and fault, hears what it hears, and
//! is heard where it is, so a run that breaks a property often still does with a twin added.

use itertools::Itertools;

use crate::semantics::{Process, Run, Start, Turn};

/// The run with one more process, once for each kind of process in it.
pub(super) fn with_one_twin(run: &Run) -> Vec<Run> {
    let twinned = (0..run.instance.n).map(|process| with_twin(run.clone(), process));
    let mut distinct = Vec::new();
    for run in twinned {
        if !distinct.contains(&run) {
            distinct.push(run);
        }
    }
    distinct
}

/// The run with a twin for every process.
pub(super) fn doubled(run: &Run) -> Run {
    (0..run.instance.n).fold(run.clone(), with_twin)
}

fn with_twin(mut run: Run, process: Process) -> Run {
    let twin = run.instance.n;
    run.instance.n += 1;
    if let Start::Inputs(inputs) = &mut run.start {
        inputs.push(inputs[process].clone());
    }
    let fault = run.faulty.get(&process).copied();
    run.faulty.extend(fault.map(|fault| (twin, fault)));
    for phase in &mut run.phases {
        let coordinator = phase.coordinators.get(process).copied();
        phase.coordinators.extend(coordinator);
        for turns in &mut phase.rounds {
            for turn in turns.iter_mut() {
                hear_alike(turn, process, twin);
            }
            turns.push(turns[process].clone());
        }
    }
    run
}

fn hear_alike(turn: &mut Turn, process: Process, twin: Process) {
    for senders in [&mut turn.heard, &mut turn.missed] {
        if senders.contains(&process) {
            senders.insert(twin);
        }
    }
    for messages in [&mut turn.corrupted, &mut turn.lies] {
        let message = messages.get(&process).cloned();
        messages.extend(message.map(|fields| (twin, fields)));
    }
    let about_it = turn.suspicions.iter().filter(|it| it.1.contains(&process));
    let about_twin = about_it.map(|(site, bound)| {
        let bound = bound
            .iter()
            .map(|&it| if it == process { twin } else { it });
        (*site, bound.collect())
    });
    turn.suspicions.extend(about_twin.collect_vec());
}
