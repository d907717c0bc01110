//! The command line, solver faults, installation and the shape of the crate.

mod api;
mod configs;
mod cycles;
mod exports;
mod faults;
mod layout;
mod processes;
mod released;
mod reports;
pub mod running;
mod setup;
mod solvers;
mod usage;
mod users_files;

const LIGHTS: &str = "tests/inputs/traffic-lights.ho";

/// Its one property holds unless n = 2, and the file needs no hints.
const FAILS_AT_TWO: &str = "algorithm Pair
var x: int := 0
round idle { x := 0 }
property not_two: n != 2
";

/// Its one property is true, but only of reachable states, and its hint is false after a phase.
const WRONG_HINT: &str = "algorithm Counter
var x: int := 0
round step { x := x + 1 }
property natural: forall p in procs: p.x >= 0
proof {
  invariant phase >= 1 and (forall p in procs: p.x < 1000000)
}
";

/// The Z3 that comes first on PATH, for a mock solver to hand over to.
fn real_z3() -> String {
    which::which("z3").unwrap().display().to_string()
}
