//! Checks a folder again, with no search: the kernel replays each lemma, and concludes.

use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::manifest::{FORMAT, MANIFEST, Manifest, read};
use super::proof::{self, PROOF, Proof, SOURCE};
use super::report::{Cause, Flaw, Rechecked};
use crate::driver::{DEFAULT_TIMEOUT, Request, admitted_sizes, name_of};
use crate::job::Failure;
use crate::job::settings::Settings;
use crate::kernel::{Claim, Kernel, Lemma, Rejection};
use crate::lang::{self, Algorithm, Source};
use crate::smt::{Answer, Logic, Pool, Solver, SolverProgram, Stop};

/// For each property, what stands in its way.
type Flaws = Vec<Vec<Flaw>>;

struct Checker<'a> {
    folder: &'a Path,
    pool: &'a Pool,
    settings: &'a Settings,
    stop: &'a Stop,
}

/// Against `algorithm`, or else the folder's own. Of the settings, only the solver, its seed and
/// the time-out apply.
pub(crate) fn recheck(
    folder: &Path,
    algorithm: Option<&Algorithm>,
    settings: &Settings,
    stop: &Stop,
) -> Result<Rechecked, Failure> {
    if !folder.is_dir() {
        return Err(Failure::usage(format!(
            "{} is not a folder; `heardof export --to smtlib` writes one",
            folder.display()
        )));
    }
    let pool = &Pool::new(SolverProgram::locate(settings.solver.as_deref())?);
    let checker = Checker {
        folder,
        pool,
        settings,
        stop,
    };
    let format = checker.parse::<Value>(MANIFEST)?["format"].as_u64();
    if let Some(newer) = format.filter(|format| *format > FORMAT.into()) {
        let cause = format!("has format {newer}, which needs a newer heardof");
        return Err(checker.unusable(MANIFEST, &cause));
    }
    // An edit of the manifest must not switch the replay off.
    let (manifest, flaws) = if format == Some(1) && !folder.join(PROOF).exists() {
        checker.run_files(algorithm)?
    } else {
        checker.replay(algorithm)?
    };
    Ok(Rechecked::new(manifest, flaws, pool.program()))
}

impl Checker<'_> {
    fn replay(&self, given: Option<&Algorithm>) -> Result<(Manifest, Flaws), Failure> {
        let (proof, source): (Proof, _) = (self.parse(PROOF)?, self.text(SOURCE)?);
        if proof.theorems.is_empty() {
            return Err(self.unusable(PROOF, "claims nothing"));
        }
        let name = self.folder.join(SOURCE).display().to_string();
        let algorithm = &given
            .cloned()
            .map_or_else(|| lang::load(Source::new(name, &source)), Ok)?;
        let request = self.request(&proof, algorithm)?;
        let kernel = Kernel::new(algorithm, &request.params, proof.n);
        let manifest = Manifest::new(&proof, &source);
        let altered = [(MANIFEST, manifest.text()), (PROOF, proof.text())].map(|(file, text)| {
            let why = format!("{MANIFEST}, {PROOF} and {SOURCE} do not agree, so one was altered");
            self.compare(file, &text, &why)
        });
        let lemmas = proof.lemmas.iter();
        let lemmas = lemmas
            .map(|it| self.lemma(&kernel, &proof, it))
            .collect_vec();
        let mut flaws = Flaws::new();
        for (theorem, &property) in proof.theorems.iter().zip(&request.properties) {
            let own = theorem.lemmas.iter().filter_map(|it| lemmas.get(*it));
            let (own, mut found): (Vec<_>, Vec<_>) = own.cloned().partition_result();
            if found.is_empty() {
                let hints = proof.hints_at(&theorem.hints, algorithm);
                let hints = hints.map_err(|cause| Flaw::new(Cause::Malformed, cause));
                let concluded = hints.and_then(|hints| {
                    let theorem = kernel.conclude(Claim::Property(property), &hints, &own);
                    let open = Flaw::new(Cause::Open, "the proof leaves it open");
                    theorem.map_err(|obligation| open.of(name_of(obligation)))
                });
                found.extend(concluded.err());
            }
            found.extend(altered.iter().filter_map(|it| it.clone().err()));
            flaws.push(found);
        }
        Ok((manifest, flaws))
    }

    /// What the proof claims, held to the same rules as a request on the command line.
    fn request(&self, proof: &Proof, algorithm: &Algorithm) -> Result<Request, Failure> {
        let unfit = |cause: String| self.unusable(PROOF, &format!("is damaged: {cause}"));
        let params = proof.params.iter();
        let params = params.map(|(name, value)| format!("{name}={value}").parse());
        let settings = Settings {
            sizes: (proof.n.map(|n| n.to_string().parse()).transpose()).map_err(unfit)?,
            params: params.try_collect().map_err(unfit)?,
            properties: proof
                .theorems
                .iter()
                .map(|it| it.property.clone())
                .collect(),
            ..Settings::default()
        };
        let request = settings.request(algorithm)?;
        if request.properties.len() != proof.theorems.len() {
            return Err(unfit("it names a property twice".to_owned()));
        }
        admitted_sizes(algorithm, &request).map_err(|it| Failure::refused(algorithm, it))?;
        Ok(request)
    }

    /// The lemma, if the kernel accepts it and its files say what the kernel asked.
    fn lemma(
        &self,
        kernel: &Kernel,
        proof: &Proof,
        stored: &proof::Lemma,
    ) -> Result<Arc<Lemma>, Flaw> {
        let check = |solver: Solver| {
            let unpacked = proof.unpack(stored, kernel.algorithm());
            let (sequent, derivation) = unpacked.map_err(|it| Flaw::new(Cause::Malformed, it))?;
            let lemma = kernel.check(&sequent, &derivation, solver)?;
            let scripts = kernel.query(&sequent)?.scripts(&derivation, solver.stop)?;
            for (part, script) in stored.parts().zip(scripts) {
                let why = "the file was altered, or is about another algorithm";
                self.compare(&part.file, &proof.file_text(part, &script), why)?;
            }
            Ok(Arc::new(lemma))
        };
        self.attempt(&stored.last.file, name_of(stored.obligation), check)
    }

    /// Format 1 has nothing to replay, so each file is taken at its word.
    fn run_files(&self, given: Option<&Algorithm>) -> Result<(Manifest, Flaws), Failure> {
        let manifest: Manifest = self.parse(MANIFEST)?;
        if manifest.properties.is_empty() || manifest.obligations.is_empty() {
            return Err(self.unusable(MANIFEST, "lists nothing to check"));
        }
        if manifest
            .obligations
            .iter()
            .any(|it| it.file.ends_with(".ys"))
        {
            let cause = "lists files in Yices's own language; run `yices` on each, or export again";
            return Err(self.unusable(MANIFEST, cause));
        }
        let other = given
            .filter(|it| it.source.text() != manifest.source)
            .map(|it| {
                let name = it.source.name();
                Flaw::new(
                    Cause::Differs,
                    format!("{name} is not the text that was proved"),
                )
            });
        let mut flaws = vec![Vec::from_iter(other); manifest.properties.len()];
        for entry in &manifest.obligations {
            let name = entry.file.trim_start_matches(|c: char| !c.is_alphabetic());
            let run = |solver: Solver| self.run_file(&entry.file, solver);
            let Err(flaw) = self.attempt(&entry.file, name.trim_end_matches(".smt2"), run) else {
                continue;
            };
            let is_unclaimed = !manifest
                .properties
                .iter()
                .any(|it| entry.supports.contains(it));
            for (property, found) in manifest.properties.iter().zip(&mut flaws) {
                found.extend(
                    (is_unclaimed || entry.supports.contains(property)).then(|| flaw.clone()),
                );
            }
        }
        Ok((manifest, flaws))
    }

    /// Only declarations and assertions reach the solver, so a file can neither speak for it nor
    /// make it write anywhere.
    fn run_file(&self, file: &str, solver: Solver) -> Result<(), Flaw> {
        let text = self.listed(file)?;
        let parts = [Logic::QfUflia, Logic::QfLia]
            .into_iter()
            .find_map(|logic| {
                let (_, rest) = text.split_once(&format!("\n(set-logic {})\n", logic.name()))?;
                Some((logic, rest.trim_end().strip_suffix("(check-sat)")?))
            });
        let foreign = || Flaw::new(Cause::Differs, "the file is not as heardof writes them");
        let (logic, body) = parts.ok_or_else(foreign)?;
        let mut session = solver.single_query(logic).map_err(Rejection::from)?;
        session.send(body);
        match session.check(&[], None).map_err(Rejection::from)? {
            Answer::Unsat => Ok(()),
            Answer::Sat => Err(Rejection::Satisfiable.into()),
            Answer::Unknown => Err(Rejection::Unsettled.into()),
        }
    }

    /// Gives one obligation its time, and names it in a flaw.
    fn attempt<T>(
        &self,
        file: &str,
        obligation: &str,
        work: impl FnOnce(Solver) -> Result<T, Flaw>,
    ) -> Result<T, Flaw> {
        let timeout = self.settings.timeout.map_or(DEFAULT_TIMEOUT, |it| it.0);
        let stop = &self.stop.child_until(std::time::Instant::now() + timeout);
        let (pool, seed) = (self.pool, self.settings.seed.unwrap_or(0));
        let result = work(Solver { pool, stop, seed });
        tracing::info!(
            "{file} {}",
            if result.is_ok() {
                "holds"
            } else {
                "is not confirmed"
            }
        );
        result.map_err(|flaw| flaw.in_file(file).of(obligation))
    }

    fn compare(&self, file: &str, expected: &str, why: &str) -> Result<(), Flaw> {
        let is_same = self.listed(file)? == expected;
        (is_same.then_some(())).ok_or_else(|| Flaw::new(Cause::Differs, why).in_file(file))
    }

    fn listed(&self, file: &str) -> Result<String, Flaw> {
        let missing = |cause| Flaw::new(Cause::Missing, format!("the file {cause}")).in_file(file);
        read(self.folder, file).map_err(missing)
    }

    fn text(&self, file: &str) -> Result<String, Failure> {
        read(self.folder, file).map_err(|cause| self.unusable(file, &cause))
    }

    fn parse<T: DeserializeOwned>(&self, file: &str) -> Result<T, Failure> {
        let parsed = serde_json::from_str(&self.text(file)?);
        parsed.map_err(|error| self.unusable(file, &format!("is damaged: {error}")))
    }

    fn unusable(&self, file: &str, cause: &str) -> Failure {
        let path = self.folder.join(file);
        Failure::usage(format!("{} {}", path.display(), proof::one_line(cause)))
    }
}
