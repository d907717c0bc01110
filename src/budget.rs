//! Every time slice and tuning constant of the search for proofs and runs. None of them bears on
//! soundness, and the kernel reads none. An effort is a solver's milliseconds for one check.

pub(crate) mod tactics {
    /// What the counting tactic does next.
    #[derive(Clone, Copy, Debug)]
    pub enum Move {
        /// Instantiates until so many models have been seen in all.
        Prove(usize),
        /// Looks for a counterexample with so many kinds of process, and this effort.
        Refute(usize, u32),
        /// The same among small numbers, with n up to the last.
        Glance(usize, u32, usize),
        /// Proves it by cases and by rounds, as so many kinds of process suggest, each part with so
        /// many models.
        Divide(usize, usize),
    }
    use Move::{Divide, Glance, Prove, Refute};

    /// What comes before the first attempt at a sequent that may well fail.
    pub const FIRST_LOOK: [Move; 2] = [Prove(1), Glance(3, 6, USUAL_SMALL_N)];
    /// Ever longer attempts at one sequent. Each has its own seed, as early models can lead a proof
    /// far astray.
    pub const ATTEMPTS: [&[Move]; 4] = [
        &[
            Prove(12),
            Divide(3, 25),
            Glance(3, 60, WIDE_SMALL_N),
            Glance(4, 30, USUAL_SMALL_N),
            Divide(4, 40),
            Glance(4, 120, WIDE_SMALL_N),
            Refute(2, 200),
            Divide(3, 80),
            Glance(3, 500, WIDE_SMALL_N),
            Divide(4, 140),
            Refute(3, 300),
            Prove(80),
            Refute(1, 300),
            Glance(5, 300, WIDE_SMALL_N),
            Refute(4, 500),
        ],
        &[
            Divide(4, 300),
            Glance(3, 2000, WIDE_SMALL_N),
            Prove(200),
            Refute(3, 1000),
            Refute(5, 1000),
        ],
        &[Prove(300), Refute(4, 5000), Refute(6, 5000)],
        &[Prove(1000)],
    ];
    /// What a model of a usual size costs, in terms, and what any costs besides its terms.
    pub const USUAL_WORK: usize = 2000;
    pub const LEAST_WORK: usize = 400;
    /// To set a limit takes a solver as long as a small check, so only larger ones than usual have it.
    pub const INSTANCES_EFFORT: u32 = 10_000;
    /// To see whether a goal follows from some cuts, and whether one of them can be spared.
    /// Nearly every model is found with far less effort than a refutation takes, so these are small.
    pub const CUT_EFFORT: u32 = 12;
    pub const SPARING_EFFORT: u32 = 6;
    /// A division with no more models than these leaves out the facts that seem idle.
    pub const LEAN_MODELS: usize = 100;
    /// It ends when so many parts have used up theirs.
    pub const MAX_OVERRUNS: u32 = 2;
    pub const MAX_CUTS: usize = 200;
    /// The most cases for which cuts are guessed apart.
    pub const MAX_CASES: usize = 2;
    pub const KINDS_WITH_LIARS: usize = 4;
    /// Up to this n, sizes spelt out are no slower than lemmas.
    pub const SPELT_OUT_UP_TO: u64 = 4;
    /// Formulas that are spelt out grow with n³.
    pub const MAX_EXACT_N: u64 = 40;

    /// A failed step among up to so many kinds of process comes with so many variants, each so many
    /// random moves from the last. A move may choose so many processes again.
    pub const MAX_WALKED_KINDS: usize = 6;
    pub const VARIANTS: usize = 48;
    pub const MOVES_PER_VARIANT: usize = 64;
    pub const REPAIRS: usize = 12;
    /// The moves toward a variant favour numbers up to one of these, and n up to this.
    pub const SMALL_NUMBERS: [i64; 3] = [1, 2, 4];
    pub const SMALL_N: i64 = 7;

    /// A search among small numbers takes n up to the first, or a given n up to the second.
    pub const USUAL_SMALL_N: usize = 6;
    pub const MAX_SMALL_N: u64 = 16;
    /// A longer search takes n up to this. Other numbers stay so much below the largest n.
    pub const WIDE_SMALL_N: usize = 8;
    pub const SPARE_SIZES: i64 = 2;
    /// The constants of the file that it takes in, and the most values of a sum.
    pub const MAX_NAMED_NUMBERS: usize = 4;
    pub const MAX_VALUES: usize = 200;
    /// A problem with more gates than usual gets fewer conflicts, as each takes longer.
    pub const CONFLICTS_PER_EFFORT: u64 = 30;
    pub const USUAL_GATES: u64 = 10_000;
    /// But its models take more to find, so any effort has a conflict for so many gates, up to the most.
    pub const GATES_PER_CONFLICT: u64 = 16;
    pub const MOST_GATES: u64 = 20_000;
    /// Two numbers are compared by cases if the product of their cases is at most this.
    pub const MAX_CASE_PAIRS: usize = 300;

    pub const MAX_TERMS: usize = 100_000;
    /// The levels of definitions that are unfolded ahead of need, which saves trips to the solver: in
    /// the query, and in what is added to it.
    pub const EAGER_QUERY_LEVELS: u32 = 3;
    pub const EAGER_LEVELS: u32 = 1;
    /// A set whose size is compared with at most this number is counted member by member.
    pub const FEW_MEMBERS: usize = 4;
    /// A lemma about so few regions is not worth the checks that would trim it.
    pub const FEW_REGIONS: usize = 2;
    /// What is added to the depth of an instance whose process plays no part in the statement.
    pub const UNRELATED_COST: u32 = 4;
    /// The same for a set whose members nothing else in the case speaks of.
    pub const IDLE_COST: u32 = 3;
    /// The same for an instance at a process that no term names yet, which most proofs do without.
    pub const NOMINEE_COST: u32 = 3;
    /// The same for an instance at the statement's own witness, and for one that says less than a
    /// nominee's does.
    pub const LOOP_COST: u32 = 4;
    pub const SUBSUMED_COST: u32 = 12;
    /// In the frugal style, the same for a second member of a set whose members bring in more sets or
    /// processes, and for a fact that does so if it is said of a member.
    pub const SECOND_MEMBER_COST: u32 = 3;
    pub const BRANCHING_COST: u32 = 2;
    /// The most instances that bring in new processes, for one model.
    pub const MAX_GENERATIVE: usize = 6;
    /// The same for a pigeonhole lemma.
    pub const PIGEONHOLE_COST: u32 = 1;
    /// Lemmas about overlaps are seldom needed and split many cases, so they come this much later.
    pub const OVERLAP_COST: u32 = 7;
    /// A case with more statements times processes is too slow to read, and far from any proof.
    pub const MAX_PAIRS: usize = 5000;
    /// Larger definitions count as unknown: a chain of them could take exponential time.
    pub const MAX_UNFOLDED_WEIGHT: u32 = 200;
    /// The most regions that are sought for an intersection, and the families looked through.
    pub const MAX_INTERSECTED: usize = 5;
    pub const MAX_INTERSECTIONS: usize = 50_000;
    /// The same for an overlap.
    pub const MAX_OVERLAPPED: usize = 6;
    pub const MAX_OVERLAPS: f64 = 400_000.0;
}

pub(crate) mod infer {
    use std::time::Duration;

    /// How far inference reaches. Each tier is tried only if the one before finds no proof.
    #[derive(Clone, Copy, Debug)]
    pub struct Tier {
        /// The least and the most random phases that a clause must agree with.
        pub phases: [usize; 2],
        /// The greatest cost of an atom, and of a clause.
        pub atom_cost: u32,
        pub clause_cost: u32,
        /// The most failed steps that are looked at, and clauses that are tried.
        pub clauses: usize,
        /// The steps after which the search for one clause gives up.
        pub work: u64,
    }

    pub const TIERS: [Tier; 3] = [
        Tier {
            phases: [400, 3500],
            atom_cost: 3,
            clause_cost: 10,
            clauses: 140,
            work: 3_000_000,
        },
        Tier {
            phases: [5000, 10_000],
            atom_cost: 4,
            clause_cost: 12,
            clauses: 400,
            work: 30_000_000,
        },
        Tier {
            phases: [30_000; 2],
            atom_cost: 5,
            clause_cost: 15,
            clauses: 2000,
            work: 300_000_000,
        },
    ];

    /// Beyond so many atoms, the random phases grow with their square. Four thresholds count as one.
    pub const FEW_ATOMS: usize = 45;
    /// The first tier plays no further once so many phases in a row have shown nothing new.
    pub const DULL_PHASES: usize = 100;

    /// What a clause pays for its parts: a usual atom, a second process, and a count of a usual atom.
    pub const ATOM_COST: u32 = 2;
    pub const SECOND_PROCESS_COST: u32 = 1;
    pub const COUNT_COST: u32 = 3;
    /// What a counted literal costs more if a process can cease to meet it, and a quorum if it is of
    /// something that no counted message depends on.
    pub const UNSTABLE_COST: u32 = 1;
    pub const NO_VOTE_COST: u32 = 3;
    /// What stands for the atom in a count of the file's own, if that is made stable.
    pub const TALLY_COST: u32 = 1;
    /// What a believed hint costs more if it is said of a message.
    pub const ANALOGY_COST: u32 = 1;
    /// A clause scores so much for each unit of cost. If it leaves some variants of a failed step, it
    /// scores so much more, and up to so much again by their share. The lowest score wins.
    pub const SCORE_PER_COST: u32 = 8;
    pub const SCORE_IF_PARTIAL: u32 = 26;
    pub const SCORE_IF_USELESS: u32 = 28;
    /// With a clause in hand, the search for a better one gets this part of the tier's work.
    pub const IMPROVEMENT_SHARE: u64 = 3;
    /// A clause about one process is tried of two if it has at most so many operands.
    pub const MAX_SPLIT_OPERANDS: usize = 6;
    /// The most pairs that are looked at in one variant.
    pub const PAIRS_PER_VARIANT: usize = 48;

    /// A state is held as one bit for each process.
    pub const MAX_N: usize = u32::BITS as usize;
    pub const MAX_ATOMS: usize = 384;
    pub const MAX_COUNTED_ATOMS: usize = 256;
    pub const MAX_CONSTANTS: usize = 8;
    /// A claim of at most so many values is said of one more process than that.
    pub const MAX_DISTINCT_VALUES: usize = 3;
    pub const MAX_THRESHOLDS: usize = u64::BITS as usize;
    /// Stable conditions are told from others by so many phases, at first and once guesses have
    /// proved false, and for so many pairs in each.
    pub const TRANSITIONS: [usize; 2] = [120, 2500];
    pub const PAIRS_PER_TRANSITION: usize = 2;
    /// The samples against which a count is tried before all the others.
    pub const NEAR_SAMPLES: usize = 128;

    /// Where phases take longer than this on average, fewer are played, but no fewer than these.
    pub const TIME_PER_PHASE: Duration = Duration::from_micros(100);
    pub const LEAST_PHASES: usize = 100;
    /// So many instances are kept for each n, of so many that are drawn.
    pub const INSTANCES_PER_N: usize = 3;
    pub const INSTANCES_DRAWN: usize = 24;
    /// A failed step may bring in another instance, of which so many phases are then played.
    pub const MAX_INSTANCES: usize = 48;
    pub const PHASES_OF_NEW_INSTANCE: usize = 60;
    /// The random phases that are added for each clause that is tried.
    pub const PHASES_PER_CLAUSE: usize = 60;
    /// The same for each guess that only a solver could break.
    pub const PHASES_PER_MISS: usize = 500;
    /// To break a guess, so many phases are played from each of the states nearest to its failed step.
    pub const NEAREST_STATES: usize = 24;
    pub const PHASES_FROM_NEAREST: usize = 8;
    /// Random runs go on for so many phases past the last one that the file names.
    pub const RUN_LENGTH: usize = 10;
    /// A run goes on from the most neglected of so many niches, each made of two of so many traits.
    pub const NICHES_COMPARED: usize = 16;
    pub const MAX_TRAITS: usize = 96;
    /// The attention from which a niche keeps its state, and that which a lone state starts with.
    pub const CROWDED_NICHE: u32 = 200;
    pub const SOLITARY_NICHE: u32 = 4;
    /// Once so many guesses have proved false, or more than so many have been made, a solver tries to
    /// break each by a run of so many phases of the smallest instance. It has the first effort, and as
    /// much again for each false guess, up to the second.
    pub const WARY_AFTER: usize = 2;
    pub const UNVETTED_GUESSES: usize = 6;
    pub const VETTED_PHASES: usize = 3;
    pub const VETTING_EFFORT: [u32; 2] = [10, 60];
    /// Clauses may then have this cost, and take this work.
    pub const WARY_CLAUSE_COST: u32 = 12;
    pub const WARY_WORK: u64 = 9_000_000;
    /// The random phases from each state that such a run ends in.
    pub const PHASES_FROM_FOUND: usize = 6;
    /// Fewer steps than these, if a hint has left them of some example, are no ground for another.
    pub const FEW_STEPS: usize = 12;
    /// The random phases from a state that was taken to be reachable.
    pub const FOLLOWING_PHASES: usize = 24;

    pub const GOALS_PER_SEQUENT: usize = 10;
    /// A sequent that assumes more is given all the invariants of its plan.
    pub const MANY_HINTS: usize = 10;

    /// The kinds of process in a failed step, at first and at most, and its least bound on n.
    pub const KINDS: usize = 3;
    pub const MAX_KINDS: usize = 4;
    /// After so many failed steps of a guess, a solver looks for a run of so many phases that breaks
    /// it, with this effort.
    pub const RUN_SEARCHES: [(usize, usize, u32); 4] =
        [(1, 2, 12), (2, 3, 50), (3, 4, 100), (6, 4, 500)];
    pub const STEP_N: usize = 13;
    /// It grows by this factor whenever the prover finds a failed step that was missed, up to the second.
    pub const STEP_EFFORT: [u32; 2] = [6, 1120];
    pub const EFFORT_GROWTH: u32 = 4;
    /// Past this effort, small numbers no longer seem to be enough.
    pub const BOUNDED_EFFORT: u32 = 140;
}

pub(crate) mod thresholds {
    use std::time::Duration;

    /// The small points go up to this n, unless there are enough of them after the least levels.
    pub const LARGEST_N: i64 = 13;
    pub const LEAST_LEVELS: i64 = 7;
    pub const ENOUGH_POINTS: usize = 1200;
    pub const MAX_POINTS: usize = 6000;
    /// So many points are guessed at an n that admits none of the usual ones.
    pub const STRAY_POINTS: usize = 40;
    pub const MAX_FREE_PARAMS: usize = 6;

    /// Every run is searched up to the first n, and up to the second where that is cheap or would
    /// show the condition exact. Up to the third, only runs with so many kinds of process are.
    pub const SEARCHED_N: i64 = 4;
    pub const CONFIRMED_N: i64 = 7;
    pub const FAR_N: i64 = 40;
    pub const KINDS: [usize; 2] = [3, 4];
    /// The phases of those runs: at most at first, and after the driver has shown a longer one.
    pub const USUAL_DEPTH: usize = 3;
    pub const MAX_DEPTH: usize = 4;
    /// A run that is shown has at least this n, if it can.
    pub const TELLING_N: i64 = 3;

    /// Each of these is one of so many parts of the time-out.
    pub const SHARE_OF_QUERY: u32 = 60;
    pub const SHARE_OF_SMALL_N: u32 = 40;
    pub const SHARE_OF_SURVEY: u32 = 3;
    pub const SHARE_OF_WEAKENING: u32 = 15;
    pub const SHARE_OF_TIGHTNESS: u32 = 8;
    pub const SHARE_OF_POINTS: u32 = 30;
    pub const SHARE_OF_PREMISES: u32 = 8;
    /// What each of the last steps may take past the time-out.
    pub const TIME_TO_FINISH: Duration = Duration::from_millis(500);

    /// What it is worth to keep a safe point within a condition, and one where nothing happens.
    pub const WORTH: i64 = 16;
    pub const IDLE_WORTH: i64 = 1;
    /// What an inequality costs, and each unit of its factors and of a usual constant.
    pub const INEQUALITY_PRICE: i64 = 8;
    pub const UNIT_PRICE: i64 = 2;
    pub const USUAL_CONSTANT: i64 = 4;
    /// The factors of an inequality sum to no more than this, or less if there are many directions.
    pub const MAX_FACTOR_SUM: i64 = 12;
    pub const MAX_DIRECTIONS: usize = 2500;
    /// An `or` must win one of so many parts of all that the safe points are worth.
    pub const SHARE_OF_ALTERNATIVE: i64 = 16;
    pub const MAX_ALTERNATIVES: usize = 2;
    pub const MAX_OPTIMISED_SIZES: usize = 12;
}

pub(crate) mod prover {
    use std::time::Duration;

    /// How long the plain plan has before inference starts beside it: without hints, and with.
    pub const HEAD_START: [Duration; 2] = [Duration::from_millis(50), Duration::from_millis(1000)];
    /// An attempt that has run for so long no longer keeps others from starting.
    pub const SLOW: Duration = Duration::from_millis(700);
    /// After so long, another plan is sought that does without its sequent.
    pub const STALLED: Duration = Duration::from_millis(4000);
    /// The same for a plan that was inferred.
    pub const GUESS_STALLED: Duration = Duration::from_millis(1500);
    /// The most attempts under way for each core, slow ones included.
    pub const ATTEMPTS_PER_CORE: usize = 2;
    /// Inference does without a written hint whose quantifiers nest deeper.
    pub const MAX_SEED_NESTING: usize = 4;
    /// The most plans under way for one claim.
    pub const PLANS: usize = 2;
    /// Within a tier, inference turns to another claim after so long.
    pub const TURN: Duration = Duration::from_millis(100);
    /// How often the clocks are looked at while nothing happens.
    pub const TICK: Duration = Duration::from_millis(25);
}

pub(crate) mod search {
    use std::time::Duration;

    /// Under `-n all`, larger runs are sought only among processes that are alike in groups.
    pub const MAX_UNASKED_N: usize = 7;
    pub const MAX_UNASKED_PHASES: usize = 10;
    pub const MAX_KINDS: usize = 6;
    /// Up to this n, groups are no cheaper than the processes themselves.
    pub const ONLY_EXACT_UP_TO: u64 = 4;

    /// A cell weighs (n² + a) (phases² + b), where groups count as so many more processes.
    pub const WEIGHT_OFFSETS: (f64, f64) = (4.0, 3.0);
    pub const WEIGHTING_COST: usize = 2;
    pub const DEAREST_N: usize = 10;
    pub const EFFORT_PER_WEIGHT: f64 = 4.0;
    pub const LEAST_EFFORT: f64 = 250.0;
    pub const MAX_EFFORT: f64 = 60_000.0;
    /// Each further try at a cell waits as if it were so much heavier, and gets so much more effort.
    pub const RETRY_DELAY: f64 = 1.6;
    pub const RETRY_EFFORT: f64 = 3.0;

    /// How long a query may take in all, if its solver has this effort.
    pub fn limit(effort: u32) -> Duration {
        Duration::from_millis(3 * u64::from(effort))
    }

    /// Once a run is found, a smaller one is sought for so long, and at so small an n in any case.
    pub const TIME_FOR_SMALLER_RUN: Duration = Duration::from_millis(300);
    pub const ALWAYS_TRIED_UP_TO: usize = 3;
    /// Its phases are at most those of the run in hand, but that bound stays within these.
    pub const SMALLER_RUN: (usize, usize) = (2, 4);
    pub const SMALLER_RUN_EFFORT: u32 = 600;

    /// The random runs in a sweep for each n from 1, or for the one n that was asked for.
    pub const RUNS_PER_SWEEP: [usize; MAX_UNASKED_N] = [1, 4, 10, 5, 2, 2, 1];
    pub const RUNS_AT_ONE_N: usize = 10;
    pub const MAX_RANDOM_N: usize = 16;
    pub const INSTANCES: usize = 6;
    /// The sweeps before a solver is asked, before the search may end, and in all.
    pub const FIRST_SWEEPS: usize = 4;
    pub const LEAST_SWEEPS: usize = 100;
    pub const MAX_SWEEPS: usize = 5000;
    /// The solver gets so many times the time of the random runs.
    pub const SOLVER_SHARE: u32 = 3;
    pub const RUN_LENGTH: usize = 4;
    pub const LONG_RUN: usize = 300;
    pub const LONG_RUNS_UP_TO: usize = 4;
    pub const LONG_RUN_EVERY: usize = 199;
    pub const IDLE_RUN_EVERY: usize = 7;
    /// Tries for a phase that changes nothing.
    pub const IDLE_TRIES: usize = 10;
}

/// The check that a claim has content.
pub(crate) mod content {
    use std::time::Duration;

    #[derive(Clone, Copy, Debug)]
    pub enum Stage {
        /// So many runs of each instance, the first of so many phases.
        Interpret(usize, usize),
        /// Asks for runs of up to so many kinds of process and phases, with this effort.
        Solve(usize, usize, u32),
        /// Tries to prove that there is no such run.
        Refute(Depth),
    }
    use Stage::{Interpret, Refute, Solve};

    /// What a proof that no run reaches a goal may rest on.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub enum Depth {
        /// The assumptions alone.
        Network,
        /// One phase from any state.
        Step,
        Inferred,
    }

    /// Each is only for the goals that those before it have left open.
    pub const STAGES: [Stage; 9] = [
        Interpret(2, RUN_LENGTH),
        Refute(Depth::Network),
        Interpret(15, RUN_LENGTH),
        Solve(3, 2, 400),
        Refute(Depth::Step),
        Interpret(30, 160),
        Solve(3, 3, 400),
        Refute(Depth::Inferred),
        Solve(4, 5, 1500),
    ];
    pub const RUN_LENGTH: usize = 6;
    /// The time for what can make a claim empty, for what can narrow it, and for dead code. None
    /// depends on the time-out, so a shorter one cannot turn `vacuous` into `proved`.
    pub const VERDICT_TIME: Duration = Duration::from_secs(20);
    pub const WARNING_TIME: Duration = Duration::from_secs(6);
    pub const BRANCH_TIME: Duration = Duration::from_secs(3);

    /// What is possible at this n, and beyond the file's own constants, is taken to be so at any.
    pub const LARGE_N: u64 = 8;
    /// Conditions such as n = 3f + 1 leave gaps, so this many n from there are tried.
    pub const LARGE_SIZES: u64 = 6;
    /// What was seen only up to this n is pointed out, even if there is no proof of that.
    pub const SUSPICIOUS_N: u64 = 2;
    /// Above this, a solver finds a witness sooner than the interpreter.
    pub const MAX_INTERPRETED_N: u64 = 24;
    pub const INSTANCES: usize = 3;
    /// The longest run towards a phase that the file names.
    pub const MAX_RUN_LENGTH: usize = 2000;
    /// The most goals that a solver is asked about.
    pub const MAX_SOLVED_GOALS: usize = 16;
    /// Assumptions that speak of the phase are tried in each up to this one, and in so many in all.
    pub const EARLY_PHASES: usize = 8;
    pub const MAX_NAMED_PHASES: usize = 24;

    /// For a range of n: the kinds and the phases of a witness, its effort, and the n in a row at
    /// which one shape may fail before the next is tried.
    pub const RANGE_SHAPE: (usize, usize) = (3, 3);
    pub const RANGE_EFFORT: u32 = 1000;
    pub const RANGE_MISSES: usize = 8;
}

/// The race between the proof, the search and the check of content.
pub(crate) mod race {
    use std::time::Duration;

    /// The proof has the cores to itself for so long, unless it runs into trouble.
    pub const HEAD_START: Duration = Duration::from_millis(400);
    /// While the proof has work for every core, it gets so many times the search's time.
    pub const PROOF_SHARE: u32 = 3;

    /// How long the search goes on once the proof has ended.
    pub fn after_proof(timeout: Duration) -> Duration {
        (timeout / 5).max((timeout / 2).min(Duration::from_secs(10)))
    }

    /// How long the other properties get once one is violated.
    pub fn after_violation(timeout: Duration) -> Duration {
        (timeout / 10).max(Duration::from_secs(5))
    }

    /// For all failed steps together: within the time-out, and past it.
    pub const TIME_TO_EXPLAIN: Duration = Duration::from_secs(5);
    pub const OVERRUN: Duration = Duration::from_millis(700);
    /// Work that took less is not named as a cause.
    pub const NOTABLE_TIME: Duration = Duration::from_millis(250);
    pub const MAX_SHOWN_N: u64 = 7;
    pub const SHOWN_STEP_EFFORT: u32 = 500;

    /// Grounding recurses through every statement of every phase, so a thread's stack grows with
    /// both. It counts against a limit on address space even where it is never touched.
    pub fn stack_size(file_bytes: usize, phases: usize) -> usize {
        let growth = file_bytes.saturating_mul(phases.saturating_mul(128));
        growth.clamp(16 << 20, 512 << 20)
    }
    /// The most phases that a proof or a witness is likely to chain.
    pub const USUAL_PHASES: usize = 4;
}
