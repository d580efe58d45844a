mod inputs;
mod method;
mod paths;
mod service;

use super::Bench;

fn bench() -> Bench {
    let bench = Bench::new().with_rounds(1);
    assert_eq!(bench.adapter().is_ok(), cfg!(own_device), "these tests need an adapter");
    bench
}
