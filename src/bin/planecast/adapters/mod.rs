//! `planecast adapters`.

mod suite;

use planecast::{Adapter, Backend, Caster};

use crate::console::{self, counted};
use crate::failure::Failure;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Run a short conformance suite on each adapter; exit with 3 if one gives a wrong result
    #[arg(long)]
    check: bool,
}

/// Prints one adapter a line. Having none is an answer, unless they were to be checked.
pub fn run(args: &Args) -> Result<(), Failure> {
    let adapters = planecast::adapters();
    // Only the attempt to open one can say why there is none.
    if adapters.is_empty()
        && let Err(why) = Caster::builder().backend(Backend::Gpu).build()
    {
        if args.check {
            return Err(why.into());
        }
        console::tell(why);
    }
    if args.check {
        return check(&adapters);
    }
    adapters.iter().try_for_each(|adapter| console::print(describe(adapter)))
}

fn check(adapters: &[Adapter]) -> Result<(), Failure> {
    let (mut wrong, mut failed) = (0, 0);
    for adapter in adapters {
        let name = describe(adapter);
        let (verdict, detail) = match suite::run(adapter) {
            Ok(rays) => ("passed", counted(rays as u64, "ray")),
            Err((case, Failure::WrongResult(report))) => {
                wrong += 1;
                console::tell(format_args!("{adapter}, {case}: {report}"));
                ("WRONG", case.to_owned())
            }
            Err((case, failure)) => {
                failed += 1;
                console::tell(format_args!("{adapter}, {case}: {failure}"));
                ("FAILED", case.to_owned())
            }
        };
        console::print(format_args!("{verdict} ({detail}): {name}"))?;
    }
    let remedy = "update its driver, or choose another with WGPU_BACKEND or WGPU_ADAPTER_NAME";
    let [some_wrong, some_failed] = [wrong, failed].map(|count| counted(count, "adapter"));
    match (wrong, failed) {
        (0, 0) => Ok(()),
        (0, _) => Err(Failure::running(format!("{some_failed} could not finish; {remedy}"))),
        _ => Err(Failure::wrong_result(format!("{some_wrong} gave wrong results; {remedy}"))),
    }
}

fn describe(adapter: &Adapter) -> String {
    match adapter.driver() {
        "" => adapter.to_string(),
        driver => format!("{adapter}; driver {driver}"),
    }
}
