//! What the language's own words mean, for hover and completion.

/// What follows the dot after a process.
pub(super) const OF_PROCESSES: [&str; 5] = ["input", "decision", "blocked", "crashed", "coord"];

pub(super) fn help(word: &str) -> Option<&'static str> {
    words().find(|(own, _)| *own == word).map(|(_, help)| help)
}

pub(super) fn words() -> impl Iterator<Item = (&'static str, &'static str)> {
    WORDS.lines().filter_map(|line| line.split_once(": "))
}

const WORDS: &str = "\
algorithm: `algorithm Name` begins a file.
param: `param t where n > 3t` is an integer that is fixed in a run. Proofs cover every value that the condition allows.
inputs: `inputs 0..1` limits the values that processes propose.
faults: `faults t crash` or `faults t byzantine` lets up to t processes fail.
coordinator: `coordinator any`, `shared` or `rotating` says how `coord` is chosen in each phase.
claims: `claims agreement, termination` lists the properties that are checked by default.
certificate: `certificate C from r where signers > 2n/3` is proof that so many sent one message in round r.
type: `type T = a | b` is an enumeration.
var: `var x: value := input` is a variable of every process. A type with `?` may hold `none`.
def: `def quorum(k) := k > n/2` names an expression.
round: `round r { send …; statements }` is one exchange of messages. The rounds in order make a phase.
assume: `assume F` holds of the network in every phase, and `assume initially F` of the first state.
property: `property name: F` is to hold at the start of every phase.
termination: `termination { eventually F }` lists the good phases after which every correct process has decided.
proof: `proof { … }` holds hints. They are checked, and never trusted.
invariant: `invariant F` is a hint that F holds at the start of every phase.
locked: `locked v: F` is a hint that F holds from the first decision of v on.
between: `between F` is a hint that F holds until the `later` good phase.
send: `send (x, ts) to all when F` comes first in a round. The target may be one process.
let: `let k := e` names a value for the rest of the block.
if: `if F { … } else { … }`, or `if some m in inbox where F { … }` with any such message.
maximising: `if some m in inbox maximising m.ts` takes any message with the greatest key.
minimising: `if some m in inbox minimising m.x` takes any message with the least key.
any: `any value` is chosen anew each time, within `inputs`. With `coordinator any`, each process has its own `coord`.
either: `either { … } or { … }` takes any one branch.
decide: `decide e` sets `decision`.
wait: `wait F` blocks the process for ever unless F holds.
halt: `halt` ends the process. Its decision stands.
forall: `forall p in procs: F`
exists: `exists m in inbox: F`
count: `count(m in inbox where F)` or `count(inbox)` is the number of members.
min: `min(a, b)`, or `min(m.x for m in inbox)` of a collection that is not empty.
max: `max(a, b)`, or `max(m.ts for m in inbox)` of a collection that is not empty.
most_frequent: `most_frequent(m.x for m in inbox)` is the commonest value, and the least of those.
values: `values(m.x for m in inbox)` is the collection of the distinct values.
ceil: `ceil((n + 1)/2)` rounds the exact quotient up.
floor: `floor(n/2)` rounds the exact quotient down.
rank: `rank(p)` is the number of a process, from 1 to n.
suspected: `suspected(p)` is any truth value, as an unreliable failure detector gives it.
HO: `HO(r, p)` is the set of the processes that p hears in round r.
SHO: `SHO(r, p)` is the set of those that p hears uncorrupted.
synchronous: `synchronous` or `synchronous(r)`: every message of a process that is not Byzantine arrives.
consistent: `consistent(r)`: all processes that run round r have the same inbox.
n: `n: int` is the number of processes.
phase: `phase: int` is the number of this phase, from 1.
self: `self: proc` is the running process.
input: `input: value` is what the process proposes.
decision: `decision: value?` is what the process has decided.
coord: `coord: proc` is whom the process takes for the coordinator of this phase.
inbox: `inbox` holds the messages of this round, at most one from each sender.
from: `m.from: proc` is the sender of a message.
procs: `procs` is the set of all processes.
correct: `correct` is the set of the processes that are not faulty.
faulty: `faulty` is the set of the processes that may crash or lie.
blocked: `p.blocked: bool` says that the process has halted, or waits for ever.
crashed: `p.crashed: bool` says that the process has crashed.
none: `none` is the absence of a value, in a type with `?`.
agreement: No two processes decide differently, and no decision changes.
validity: Every decision is some process's input.
unanimity: If all inputs are equal, nothing else is decided.
";
