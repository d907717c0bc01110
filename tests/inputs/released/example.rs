use heardof::{Algorithm, Error, Options, Verdict};

fn main() -> Result<(), Error> {
    // Prove a bundled algorithm for every n.
    let last_voting = Algorithm::bundled("last-voting")?;
    let report = last_voting.verify(&Options::new())?;
    assert_eq!(report.verdict("agreement"), Some(Verdict::Proved));
    println!("{report}");

    // Let half of the processes be a quorum, and see it break with four.
    let text = last_voting
        .source()
        .replace("count(inbox) > n/2", "count(inbox) >= n/2");
    let options = Options::new().sizes([4]).property("agreement");
    let report = Algorithm::parse("halves.ho", &text)?.verify(&options)?;
    assert_eq!(report.verdict("agreement"), Some(Verdict::Violated));
    println!("{report}");
    Ok(())
}
