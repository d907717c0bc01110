//! Each stage of a proof, on algorithms from the library: `cargo bench --features internals`.

use std::hint::black_box;
use std::time::Duration;

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};
use heardof::internals::Checked;

macro_rules! hinted {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../tests/inputs/hinted/", $name, ".ho")))),*]
    };
}

const ALGORITHMS: [(&str, &str); 4] =
    hinted!["one-third-rule", "last-voting", "hybrid-1", "a-t-e-alpha"];

fn parsing(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("parsing");
    for (name, text) in ALGORITHMS {
        group.bench_function(name, |bencher| {
            bencher.iter(|| Checked::parse(black_box(text)).unwrap());
        });
    }
}

fn stage<T>(criterion: &mut Criterion, stage: &str, run: impl Fn(&Checked) -> T) {
    let mut group = criterion.benchmark_group(stage);
    group.sampling_mode(SamplingMode::Flat).sample_size(10);
    for (name, text) in ALGORITHMS {
        let checked = Checked::parse(text).unwrap();
        group.bench_function(name, |bencher| bencher.iter(|| run(&checked)));
    }
}

fn proving(criterion: &mut Criterion) {
    stage(criterion, "encoding", Checked::encode);
    stage(criterion, "lemma selection", |it| {
        it.select_lemmas().unwrap()
    });
    stage(criterion, "inference", |it| it.infer().unwrap());
    stage(criterion, "proof from hints", |it| it.prove(true).unwrap());
    stage(criterion, "proof without hints", |it| {
        it.prove(false).unwrap()
    });
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_secs(3));
    targets = parsing, proving
}
criterion_main!(benches);
