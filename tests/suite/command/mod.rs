//! The command line: flags, configs, signals and faulty solvers.
