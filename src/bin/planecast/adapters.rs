//! `planecast adapters`.

use planecast::{Backend, Caster};

use crate::console;
use crate::failure::Failure;

/// Prints one adapter a line. Having none is an answer, not a failure.
pub fn run() -> Result<(), Failure> {
    let adapters = planecast::adapters();
    // Only the attempt to open one can say why there is none.
    if adapters.is_empty()
        && let Err(why) = Caster::builder().backend(Backend::Gpu).build()
    {
        console::tell(why);
    }
    adapters.iter().try_for_each(|adapter| match adapter.driver() {
        "" => console::print(adapter),
        driver => console::print(format_args!("{adapter}; driver {driver}")),
    })
}
