//! What a kind of question must provide. The kinds are in `queries/`.

use std::borrow::Borrow;
use std::panic::{RefUnwindSafe, UnwindSafe};

use super::info::{Input, Output, QueryInfo};
#[cfg(own_device)]
use super::readback::Readback;
use super::results;
use super::{Answers, SceneTarget};
use crate::cpu::scene::SceneCast;
use crate::error::{Flaw, Result};
use crate::geometry::Rays;
use crate::scene::{Figure, Query, Scene};
use crate::verify::{Report, Trial};

/// Something that a scene can be asked. Only the types in [`ask`](crate::ask) are questions.
pub trait Question: QueryKind<Answers: Answers<Given = <Self as Question>::Output>> + Copy {
    /// The answers of a whole batch.
    type Output: Borrow<<Self::Answers as Answers>::View> + Send + 'static;

    /// The question, about the hits that `query` keeps.
    fn about(query: Query) -> Self;

    /// Which hits count.
    fn query(&self) -> Query;
}

/// Declares a [`Question`], and the type of its answers.
macro_rules! question {
    ($(#[$doc:meta])* $name:ident -> $output:ty) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        pub struct $name(pub $crate::scene::Query);

        impl $name {
            /// Asks it with the default query.
            pub const fn new() -> Self {
                Self($crate::scene::Query::new())
            }
        }

        impl $crate::job::Question for $name {
            type Output = $output;

            fn about(query: $crate::scene::Query) -> Self {
                Self(query)
            }

            fn query(&self) -> $crate::scene::Query {
                self.0
            }
        }
    };
}
pub(super) use question;

/// A question's side towards the backends: its CPU code, its kernel and its check.
pub trait QueryKind: Sized + Send + Sync + UnwindSafe + RefUnwindSafe + 'static {
    type Answers: Answers + ?Sized;

    /// The value of `QUERY` in `shaders/collect.wgsl`. Kinds that share it share their kernel.
    const ID: u8;
    const INPUT: Input = Input::Rays;
    /// What the kernel writes to `hits`, and to `counts`.
    const HITS: Option<Output> = None;
    const COUNTS: Option<Output> = None;
    /// The time that it takes, beside that of the nearest hit.
    const COST: f64;
    /// Whether it counts the surface that a ray starts on, whatever the query says.
    const ALWAYS_TOUCHES: bool = false;
    /// Whether a query with a radius casts spheres.
    const SWEEPS: bool = false;
    /// What stands at each point, if it asks about distance.
    const STILL: Option<Figure> = None;

    const INFO: &'static QueryInfo = &QueryInfo {
        id: Self::ID,
        input: Self::INPUT,
        hits: Self::HITS,
        counts: Self::COUNTS,
        check: Self::check,
        cost: Self::COST,
        sweeps: Self::SWEEPS,
        allocate: |scene, query, rays, capacity| {
            results::allocate(Self::of(scene, query), rays, capacity)
        },
    };

    /// Refuses a query that this kind cannot answer.
    fn check(_: &Query) -> Result<(), Flaw> {
        Ok(())
    }

    /// Answers on the CPU.
    fn cast(cast: &SceneCast<'_>, rays: Rays<'_>, answers: &mut Self::Answers) -> Result<()>;

    /// Takes the answers from what a kernel wrote. Returns how many rays the CPU had to finish.
    #[cfg(own_device)]
    fn read(
        target: SceneTarget<'_, Self>,
        from: &dyn Readback,
        rays: Rays<'_>,
        answers: &mut Self::Answers,
    ) -> Result<usize>;

    fn judge(trial: &Trial<'_>, answers: &<Self::Answers as Answers>::View) -> Report;

    fn of(scene: &Scene, query: Query) -> SceneTarget<'_, Self> {
        SceneTarget::new(scene, Self::own(query))
    }

    /// A user's query, as the backends and the checks must get it.
    fn own(query: Query) -> Query {
        let query = query.with_touching(query.touching() || Self::ALWAYS_TOUCHES);
        if Self::STILL.is_some() { query.of_still(Self::STILL) } else { query }
    }
}
