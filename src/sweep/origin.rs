//! The programs and the machine that cells run on.

use std::collections::HashMap;
use std::path::Path;

use sysinfo::{CpuRefreshKind, MemoryRefreshKind, RefreshKind, System};

use super::task::SPIN;
use crate::job::Failure;
use crate::report::sweep::Origin;
use crate::smt::{SolverProgram, Stop, run_guarded};

pub(super) struct Origins {
    build: u64,
    hardware: String,
    by_solver: HashMap<String, Origin>,
}

impl Origins {
    pub fn new(executable: &Path) -> Self {
        Self {
            build: size(executable),
            hardware: hardware(),
            by_solver: HashMap::new(),
        }
    }

    /// Fails if the solver is missing.
    pub fn of(&mut self, solver: &str, stop: &Stop) -> Result<Origin, Failure> {
        if let Some(known) = self.by_solver.get(solver) {
            return Ok(known.clone());
        }
        let (solver_version, solver_build) = if solver == SPIN {
            (spin_version(stop)?, 0)
        } else {
            let program = SolverProgram::locate(Some(solver))?;
            let version = format!("{} {}", program.kind().name(), program.version());
            (version, size(program.path()))
        };
        let origin = Origin {
            solver_version,
            solver_build,
            heardof_version: env!("CARGO_PKG_VERSION").into(),
            build: self.build,
            hardware: self.hardware.clone(),
        };
        self.by_solver.insert(solver.to_owned(), origin.clone());
        Ok(origin)
    }
}

fn size(file: &Path) -> u64 {
    file.metadata().map_or(0, |metadata| metadata.len())
}

fn spin_version(stop: &Stop) -> Result<String, Failure> {
    let banner = run_guarded(SPIN, ["-V"], Path::new("."), stop).map_err(|error| {
        Failure::fault(format!(
            "{error}; install it with `sudo apt-get install spin gcc`"
        ))
    })?;
    let banner = String::from_utf8_lossy(&banner.stdout);
    let version = banner
        .split(' ')
        .find(|word| word.starts_with(char::is_numeric));
    Ok(format!("SPIN {}", version.unwrap_or("unknown")))
}

fn hardware() -> String {
    let wanted = RefreshKind::nothing()
        .with_cpu(CpuRefreshKind::nothing())
        .with_memory(MemoryRefreshKind::nothing().with_ram());
    let Ok(system) = System::new_with_specifics(wanted) else {
        return "unknown".into();
    };
    let processor = system.cpus().first().map(|cpu| cpu.brand().trim());
    format!(
        "{}, {} cores, {:.0} GB, {} {}",
        processor
            .filter(|name| !name.is_empty())
            .unwrap_or("unknown processor"),
        std::thread::available_parallelism().map_or(1, usize::from),
        system.total_memory() as f64 / f64::from(1 << 30),
        std::env::consts::OS,
        std::env::consts::ARCH,
    )
}
