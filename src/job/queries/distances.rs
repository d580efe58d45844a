//! Questions about what is near a point. Each collects as a question about rays does, with a distance
//! for `t`, so only the [`Figure`] in its query tells the backends apart.

use super::{All, Inside, Nearest, Ranges};
use crate::cpu::scene::SceneCast;
use crate::error::Result;
use crate::geometry::{RayFilter, Rays};
use crate::job::kind::question;
use crate::job::{Answers, Input, Output, PerRay, QueryKind, Scalar};
#[cfg(own_device)]
use crate::job::{Readback, SceneTarget};
use crate::scene::{Figure, Hit, HitLists, Query};
use crate::verify::{Report, Trial};

/// The points whose signs are found at once. It bounds the memory that those take.
const SIGNS_IN_A_ROUND: usize = 1 << 21;

question! {
    /// The closest point of any surface to each of some [`Positions`](crate::Positions), as a hit whose
    /// `t` is the distance. [`Scene::point_at`](crate::Scene::point_at) gives the point itself.
    ///
    /// Nothing beyond the query's `t_max` is found. Ties go to the lower shape, and then to the lower
    /// primitive. A rectangle's clips play no part.
    ///
    /// ```
    /// use planecast::{Caster, Collider, Positions, Rays, Scene, Transform, ask};
    ///
    /// let mut scene = Scene::new();
    /// scene.add(Collider::Box { size: [2.0; 3] }.placed(Transform::IDENTITY))?;
    /// let points = Rays::from(Positions(&[[4.0, 5.0, 0.5], [0.0, 9.0, 0.0]]));
    /// let near = Caster::new()?.cast(&scene, ask::Closest::within(6.0), points)?;
    /// assert_eq!((near[0].t(), near[1].is_hit()), (5.0, false));
    /// assert_eq!(scene.point_at(&points.get(0).unwrap(), &near[0]), Some([1.0, 1.0, 0.5]));
    /// # Ok::<(), planecast::Error>(())
    /// ```
    Closest -> Vec<Hit>
}

impl Closest {
    /// Asks only for those within a distance.
    pub const fn within(distance: f32) -> Self {
        Self(Query::new().with_t_max(distance))
    }
}

question! {
    /// Only the distance of each [`Closest`] point, or infinity for a miss.
    Distances -> Vec<f32>
}

question! {
    /// [`Distances`] that are negative where the point is [`Inside`].
    SignedDistances -> Vec<f32>
}

question! {
    /// For each point, the [`Closest`] point of every shape within the query's radius, nearest first:
    /// Unity's `OverlapSphere`. A collider is solid, at 0 from within, and a mesh is a surface.
    Overlaps -> HitLists
}

impl Overlaps {
    /// Asks it with this radius.
    pub const fn within(radius: f32) -> Self {
        Self(Query::new().with_radius(radius))
    }
}

/// Declares that a question is another with a figure, whose answers `finish` may then change.
macro_rules! like {
    ($name:ident, $other:ident, $figure:ident, $read:expr $(, $finish:ident)?) => {
        impl QueryKind for $name {
            type Answers = <$other as QueryKind>::Answers;

            const ID: u8 = $other::ID;
            const INPUT: Input = Input::Positions;
            const HITS: Option<Output> = $other::HITS;
            const COUNTS: Option<Output> = $other::COUNTS;
            const COST: f64 = $other::COST;
            const STILL: Option<Figure> = Some(Figure::$figure);

            fn cast(cast: &SceneCast<'_>, points: Rays<'_>, answers: &mut Self::Answers) -> Result<()> {
                $other::cast(cast, points, answers)?;
                $($finish(cast, points, answers)?;)?
                Ok(())
            }

            #[cfg(own_device)]
            fn read(
                target: SceneTarget<'_, Self>,
                from: &dyn Readback,
                points: Rays<'_>,
                answers: &mut Self::Answers,
            ) -> Result<usize> {
                $read(target, from, points, answers)
            }

            fn judge(trial: &Trial<'_>, answers: &<Self::Answers as Answers>::View) -> Report {
                $other::judge(trial, answers)
            }
        }
    };
}

like!(Closest, Nearest, Point, read_as::<Nearest, _>);
like!(Distances, Ranges, Point, read_as::<Ranges, _>);
like!(Overlaps, All, Ball, read_as::<All, _>);
like!(SignedDistances, Ranges, SignedPoint, read_signed, give_signs);

#[cfg(own_device)]
fn read_as<Other: QueryKind, Own>(
    SceneTarget { scene, query, .. }: SceneTarget<'_, Own>,
    from: &dyn Readback,
    points: Rays<'_>,
    answers: &mut Other::Answers,
) -> Result<usize> {
    Other::read(Other::of(scene, query), from, points, answers)
}

#[cfg(own_device)]
fn read_signed(
    target: SceneTarget<'_, SignedDistances>,
    from: &dyn Readback,
    points: Rays<'_>,
    distances: &mut [f32],
) -> Result<usize> {
    target.read_counts(from, points, distances, f32::from_bits)
}

fn give_signs(cast: &SceneCast<'_>, points: Rays<'_>, distances: &mut [f32]) -> Result<()> {
    let cast = cast.asking(&Inside::own(cast.query().of_sign()));
    let mut inside = vec![false; distances.len().min(SIGNS_IN_A_ROUND)];
    for round in points.ranges(SIGNS_IN_A_ROUND) {
        let (points, inside) = (points.slice(round.clone()), &mut inside[..round.len()]);
        let filters: Option<Vec<_>> =
            points.filters.map(|it| it.iter().map(RayFilter::endless).collect());
        Inside::cast(&cast, Rays { filters: filters.as_deref(), ..points }, inside)?;
        for (distance, &is_inside) in distances[round].iter_mut().zip(&*inside) {
            *distance = if is_inside { -*distance } else { *distance };
        }
    }
    Ok(())
}

macro_rules! per_point {
    ($name:ident) => {
        impl PerRay for $name {
            type Value = f32;

            const NAME: &str = "distance";
            const HELP: &str = "How far each point is from the closest surface, or inf";
            const COLUMN: &str = "distance";
            const SCALAR: Scalar = Scalar::F32;
            const SETTINGS: &[&str] = &["max_distance", "signed"];
            const NOTHING: f32 = f32::INFINITY;

            fn merge(kept: f32, found: f32, _: f64) -> f32 {
                let least = kept.abs().min(found.abs());
                if kept.is_sign_negative() || found.is_sign_negative() { -least } else { least }
            }

            fn reach(distance: f32) -> f32 {
                distance.abs()
            }
        }
    };
}
per_point!(Distances);
per_point!(SignedDistances);
